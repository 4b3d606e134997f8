#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "sim/router/clients/clients.hpp"
#include "sim/router/messaging/publishers.hpp"

namespace smfsim::router {

enum class TrafficKind : std::uint8_t { data_received, data_sent, control_received, control_sent };

// A door's end of one client. Every door derives from it, and all messages pass through it: sending one and getting
// its outcome, granting credit, taking a delivery and settling it. Faults strike here, the same for every door. Other
// requests, such as bind() and subscribe(), are functions of the client().
class Link : private Connection {
 public:
  Link() = default;
  Link(const Link&) = delete;
  Link& operator=(const Link&) = delete;

  // For a login with tokens, before log_in(). If this is true, `resume` is called in a later operation. Ask again
  // then: it is false once there is a verdict, or if none is needed.
  bool waits_for_verdict(Router& router, const Login& login, Tokens tokens, std::function<void()> resume);
  [[nodiscard]] bool is_waiting() const { return token_check_ != nullptr; }
  // For a protocol that judges credentials before it knows the client's name.
  Result<> check_credentials(Router& router, Login login, std::string_view password) const;

  Result<> log_in(Router& router, Login login, std::string_view password);
  // Does nothing if there is no client. A door calls it before it is destroyed.
  void log_out(DisconnectReason reason);

  // Null before the login and after the end. The calls below need it.
  [[nodiscard]] Client* client() const { return client_; }
  // A fault has cut the connection off. Until the broker notices, what the client sends must be ignored.
  [[nodiscard]] bool is_silenced() const { return client_ != nullptr && client_->trouble.silenced; }
  // Take no more from the client until on_output() is called and this is false.
  [[nodiscard]] bool is_congested() const { return client_ != nullptr ? router::is_congested(*client_) : is_waiting(); }

  // For a protocol without publisher flows: the link opens one, and gives out the tickets.
  Receipt send(const MessageView& message, TransactedSession* session = nullptr);
  // Whatever delivery mode it claims.
  Receipt send_direct(const MessageView& message);
  // For a protocol with publisher flows. Nothing, if the flow is not open.
  std::optional<Receipt> send(FlowId publisher, const MessageView& message, Sequence sequence);

  // The next thing for the client, unless a fault holds it up.
  std::optional<Outbound> take();
  // The same for a run of direct messages, at less cost for each, and it counts them. `write(message, follows_discard)`
  // returns the size on the wire. The run ends when `has_room()` is false. False if it took none: then ask take().
  template <class Write, class HasRoom>
  bool take_direct(const Write& write, const HasRoom& has_room) {
    if (may_be_held_up()) return false;
    Volume run;
    client_->egress.pop_direct([&](const MessagePtr& message, bool follows_discard) {
      ++run.messages;
      run.bytes += write(message, follows_discard);
      return has_room();
    });
    if (run.messages > 0) count_sent(DeliveryMode::direct, run);
    return run.messages > 0;
  }

  // These do nothing for a flow that has ended, or for a message that is not outstanding on it.
  void grant(FlowId flow_id, const Credit& credit);
  // False if a fault lost the settlement, so that the message is still outstanding.
  bool settle(FlowId flow_id, MessageId id, Outcome outcome);
  [[nodiscard]] bool is_outstanding(FlowId flow_id, MessageId id) const;

  // Only a door knows the sizes on its wire. It counts a message before it sends it, or after it has taken it.
  void count(TrafficKind kind, std::uint64_t bytes);

 protected:
  // client() is null by now. The door may tidy up what else it has in the router.
  virtual void on_disconnected(Client& leaving, DisconnectReason reason) = 0;
  virtual Result<std::string> choose_name(const Client& admitted) { return admitted.login.client_name; }

 private:
  void on_leaving(Client& client, DisconnectReason reason) final;
  bool is_held_up(const Delivery& delivery);
  [[nodiscard]] bool may_be_held_up() const;
  void count_sent(DeliveryMode mode, Volume volume);
  void count_received_as(DeliveryMode mode);

  Client* client_ = nullptr;
  std::shared_ptr<void> token_check_;
  std::shared_ptr<const Verdict> verdict_;
  FlowId own_publisher_ = 0;
  Ticket last_ticket_ = 0;
  std::optional<std::uint64_t> bytes_of_unknown_mode_;
  DeliveryMode last_taken_mode_ = DeliveryMode::direct;
};

}  // namespace smfsim::router
