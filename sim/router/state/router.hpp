#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sim/router/faults/chaos.hpp"
#include "sim/router/faults/rule_book.hpp"
#include "sim/router/state/redundancy.hpp"
#include "sim/router/state/vpn.hpp"

// One broker's state. The folders above this one hold the operations on it. It is single-threaded and does no I/O.
namespace smfsim::router {

using Version = std::array<std::uint32_t, 4>;

// One to four numbers with periods between.
std::optional<Version> parse_version(std::string_view text);
std::string to_string(const Version& version);

struct RouterOptions {
  std::string name = "smfsim";
  Version version{10, 26, 4, 0};
  std::uint64_t scale = 100;
  std::span<const OwnPort> own_ports;
  bool is_redundant = false;
};

// Where a message is going. The router keeps one as scratch space, so that routing allocates nothing.
struct Routing {
  std::vector<Client*> clients;
  std::vector<ShareGroup*> groups;
  std::vector<Endpoint*> endpoints;
  const Responder* responder = nullptr;
  std::optional<Refusal> refusal;
};

// ACL denials are reported once a minute, as a count.
struct DenialTally {
  std::uint64_t count = 0;
  Timer timer;
};

struct Denials {
  DenialTally connect, publish, subscribe;
};

struct RouterMeters {
  PerResource<Meter> usage;
  Meter spool_bytes, queue_messages;
  std::uint64_t staged_bytes = 0;  // In open transactions.
};

// They rise over the life of a broker, across restarts and resets.
struct LastIds {
  MessageId message = 0;
  std::uint32_t client = 0, flow = 0, endpoint = 0, session = 0, responder = 0;
};

struct Faults {
  RuleBook rules;
  std::optional<Chaos> chaos;

  [[nodiscard]] bool are_idle() const { return rules.rules().empty() && !chaos; }
};

class Router;

// How a service follows what happens to the router. Calls come in mid-operation, so only on_vpn_changed may do more to
// the router than defer work.
class Observer {
 public:
  explicit Observer(Router& router);
  Observer(const Observer&) = delete;
  Observer& operator=(const Observer&) = delete;
  virtual ~Observer();

  // It is new, or its configuration or the broker's has changed.
  virtual void on_vpn_changed(Vpn& /*vpn*/, const VpnSettings& /*before*/) {}
  // All its clients are about to be disconnected, by a restart or before its deletion.
  virtual void on_vpn_stopping(Vpn& /*vpn*/) {}
  // After a restart or a failover, it takes clients again.
  virtual void on_started() {}
  virtual void on_vpn_deleted(const std::string& /*name*/) {}
  // It is new, or has new settings.
  virtual void on_endpoint_changed(const Endpoint& /*endpoint*/) {}

 private:
  Router& observed_;
};

class Router {
 public:
  Router(const Router&) = delete;
  Router& operator=(const Router&) = delete;
  virtual ~Router() = default;

  World& world;
  const RouterOptions options;
  Journal journal;
  Faults faults;
  ByName<Vpn> vpns;
  RouterMeters meters;
  std::optional<Denials> denials{std::in_place};
  LastIds last_ids;
  std::uint64_t census = 0;  // Changes when a client, a subscription or a VPN comes or goes.

  // Like observers, these may only defer work.
  std::vector<std::function<void(const event::Event&)>> event_sinks;
  std::vector<std::function<void(Vpn&, const Client* publisher, const MessagePtr&)>> message_taps;  // Accepted ones.
  std::function<void(std::string_view)> log;  // What the simulator itself has to say.
  std::vector<Observer*> observers;

  // What a real broker may serve and smfsim cannot, and lines of scripts that had no effect: the first few, once each.
  std::vector<std::string> unsupported, script_problems;
  void note_unsupported(std::string_view what);

  // Checks that a service makes. The first answers in a later operation, unless what it returns has been destroyed. An
  // empty `vpn` means the broker's management.
  std::function<std::shared_ptr<void>(const std::string& vpn, Tokens, OnVerdict)> check_tokens;
  std::function<bool(const Vpn&, const std::string& username, const Peer&)> some_certificate_rule_holds;
  bool has_warned_of_plain_tokens = false;

  bool publishes_events = true;
  unsigned event_depth = 0;  // How many events led to what is happening now.
  Routing routing;
  std::uint64_t routing_mark = 0;

  // Only an Administrator changes these.
  [[nodiscard]] const Configured<BrokerSettings>& config() const { return config_; }
  [[nodiscard]] const BrokerSettings& settings() const { return config_.settings; }
  [[nodiscard]] bool is_down() const { return downtime_.deadline().has_value(); }

  [[nodiscard]] Instant now() const { return world.now(); }
  [[nodiscard]] WallTime wall_time() const { return world.clock.wall_time(now()); }
  [[nodiscard]] const Redundancy& redundancy() const { return redundancy_; }
  [[nodiscard]] bool is_standby(std::optional<Side> side) const { return side && side != redundancy_.active; }
  [[nodiscard]] std::string name_of(Side side) const { return options.name + (side == Side::backup ? "-backup" : ""); }
  [[nodiscard]] std::string name() const { return name_of(redundancy_.active); }
  [[nodiscard]] std::string virtual_name() const {
    return "v:" + options.name + (redundancy_.is_at_second_site ? "-dr" : "");
  }
  // The high half of every replication group message id.
  [[nodiscard]] std::uint64_t spooler_id() const { return stable_hash(options.name); }

  // Events and faults arise anywhere, and cause these. They are called between operations, never inside one.
  virtual void publish_event(Vpn& vpn, const event::Event& event) = 0;
  virtual void cut(Client& client, DisconnectReason reason) = 0;
  virtual void restart(Duration downtime) = 0;
  virtual void fail_over(Duration downtime) = 0;

 protected:
  Router(World& shared, RouterOptions router_options);

 private:
  friend class Administrator;

  Configured<BrokerSettings> config_;
  Timer downtime_;  // Runs while a restart keeps the broker down.
  Redundancy redundancy_;
  std::uint32_t vpns_made_ = 0;
};

// "rmid1:" and 32 hex digits.
std::string replication_group_id(std::uint64_t spooler_id, MessageId id);
inline std::string replication_group_id(const Router& router, MessageId id) {
  return replication_group_id(router.spooler_id(), id);
}
std::optional<MessageId> parse_replication_group_id(const Router& router, std::string_view text);

}  // namespace smfsim::router
