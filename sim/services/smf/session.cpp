#include "sim/services/smf/session.hpp"

#include <fmt/format.h>
#include <algorithm>

#include "sim/services/large_payload.hpp"
#include "sim/services/semp/semp_service.hpp"
#include "sim/services/smf/conversation.hpp"
#include "sim/services/vpn_door.hpp"

namespace smfsim::services {
namespace {

using Field = smf::AssuredField;

constexpr std::chrono::seconds time_to_log_in(30);
constexpr std::size_t max_bytes_before_login = std::size_t{1} << 20U;
constexpr std::size_t max_unread_control_bytes = std::size_t{8} * 1024 * 1024;
constexpr std::string_view cache_request_prefix = "#P2P/CACHEINST/";

smf::AssuredControl about_flow(smf::AssuredType type, router::FlowId flow_id) {
  smf::AssuredControl control{type};
  control.add_number(Field::flow_id, flow_id, 4);
  return control;
}

class SmfSession final : public StreamSession, private router::Link {
 public:
  SmfSession(Node& node, SempService& semp, router::Peer peer, Wake wake)
      : router_(node.router), semp_(semp), peer_(std::move(peer)), wake_(std::move(wake)), conversation_(node, *this) {}
  SmfSession(const SmfSession&) = delete;
  SmfSession& operator=(const SmfSession&) = delete;
  ~SmfSession() override { log_out(router::DisconnectReason::forced); }

  void on_bytes(std::string_view bytes) override {
    if (ending_ != Ending::none) return;
    silent_for_ = {};  // Part of a frame counts: a slow sender is still alive.
    framer_.feed(bytes);
    while (ending_ == Ending::none) {
      const auto frame = framer_.next();
      if (!frame) return close_for(frame.error());
      if (!frame->has_value()) break;
      on_frame(**frame);
    }
    flush_ack();
    if (client() == nullptr) bytes_before_login_ += bytes.size();
    if (ending_ == Ending::none && bytes_before_login_ > max_bytes_before_login) {
      close("it sent over 1 MiB before logging in", router::DisconnectReason::protocol_error);
    }
    if (conversation_.output.size() > max_unread_control_bytes) {
      close("it does not read the answers to its requests", router::DisconnectReason::forced);
      ending_ = Ending::reset;
    }
    if (!conversation_.output.empty()) wake_();
  }

  void on_real_time(std::chrono::milliseconds elapsed) override {
    age_ += elapsed;
    silent_for_ = is_congested() ? silent_for_ : silent_for_ + elapsed;
    if (ending_ != Ending::none) return;
    if (client() == nullptr) {
      if (age_ >= time_to_log_in) close("it did not log in within 30 s", router::DisconnectReason::forced);
      return;
    }
    // Unless the profile asks for this the broker relies on TCP, so a client at a breakpoint stays connected.
    const std::chrono::seconds limit(std::max(client()->profile.min_keep_alive_timeout_s, 3 * keep_alive_interval_s_));
    if (client()->profile.min_keep_alive_enabled && silent_for_ >= limit) {
      close(fmt::format("it was silent for {} s", limit.count()), router::DisconnectReason::keep_alive_timeout);
    }
  }

  void pull(std::string& out, std::size_t enough_bytes) override {
    while (large_payload_.append_to(out, enough_bytes)) {
      if (!conversation_.output.empty()) move_control_to(out);
      if (client() == nullptr || out.size() >= enough_bytes) return;
      if (append_direct_run(out, enough_bytes)) continue;
      const auto item = take();
      if (!item) return;
      const auto* delivery = std::get_if<router::Delivery>(&*item);
      if (delivery == nullptr) {
        send_notice(*item);
      } else {
        count(router::TrafficKind::data_sent, append(out, delivery->message, conversation_.ids.number(*delivery)));
      }
    }
  }

  [[nodiscard]] bool wants_input() const override { return !is_congested(); }
  [[nodiscard]] Ending ending() const override { return ending_; }

  std::optional<Recoding> take_recoding() override { return std::exchange(recoding_, std::nullopt); }

  void on_closed(bool was_reset) override {
    log_out(was_reset ? router::DisconnectReason::peer_reset : router::DisconnectReason::peer_closed);
  }

 private:
  void on_output() override { wake_(); }

  // A library drops a message whose id it has had, and sends its acks at once. So no body is needed.
  void hasten_settlements() override {
    const smf::MessageView empty{.envelope = {.mode = smf::DeliveryMode::persistent}, .topic = "repeat"};
    for (const smf::Transfer& transfer : conversation_.ids.repeats())
      smf::append_message(conversation_.output, empty, transfer);
    if (!conversation_.output.empty()) wake_();
  }

  void on_disconnected(router::Client& /*leaving*/, router::DisconnectReason reason) override {
    conversation_.ids.close_all();
    pending_ack_.reset();
    ending_ = reason == router::DisconnectReason::peer_reset ? Ending::reset : Ending::after_output;
    wake_();
  }

  void log(std::string_view what) const { log_connection(router_, Protocol::smf, peer_, client(), what); }

  void close(std::string_view why, router::DisconnectReason reason) {
    log(fmt::format("closed, because {}", why));
    flush_ack();
    log_out(reason);
    ending_ = Ending::after_output;
    wake_();
  }

  void close_for(const smf::Malformed& malformed) {
    if (client() != nullptr) report_parse_error(*client());
    close(fmt::format("of a malformed frame: {}", malformed.reason), router::DisconnectReason::protocol_error);
  }

  void move_control_to(std::string& out) {
    out += conversation_.output;
    conversation_.output.clear();
  }

  // Returns the size of the frame.
  [[gnu::noinline]] std::size_t append(std::string& out, const router::MessagePtr& message,
                                       const smf::Transfer& transfer) {
    const smf::MessageView view = message->view();
    const std::size_t before = out.size();
    smf::append_message_header(out, view, transfer);
    const std::size_t size = out.size() - before + view.body.size();
    if (view.body.size() >= LargePayload::least_bytes) {
      large_payload_.start(message, view.body);
    } else {
      out += view.body;
    }
    return size;
  }

  [[gnu::flatten]] bool append_direct_run(std::string& out, std::size_t enough_bytes) {
    return take_direct(
        [&](const router::MessagePtr& message, bool follows_discard) {
          const std::string_view frame = message->direct_frame();
          if (frame.empty() || frame.size() >= LargePayload::least_bytes || follows_discard)
            return append(out, message, {.discard_indication = follows_discard});
          out += frame;
          return frame.size();
        },
        [&] { return out.size() < enough_bytes && large_payload_.is_done(); });
  }

  void send_notice(const router::Outbound& item) {
    if (const auto* activity = std::get_if<router::FlowActivity>(&item)) {
      auto control = about_flow(smf::AssuredType::flow_change, activity->flow_id);
      conversation_.send({}, std::nullopt, encode(control.add_number(Field::active, activity->active ? 1 : 0, 1)));
    } else if (const auto* unbound = std::get_if<router::FlowUnbound>(&item)) {
      conversation_.ids.close(unbound->flow_id);
      auto control = about_flow(smf::AssuredType::unbind, unbound->flow_id);
      if (unbound->error_id) control.add_number(Field::endpoint_error_id, *unbound->error_id, 8);
      conversation_.refuse({}, unbound->reason, encode(control));
    } else if (const auto* late = std::get_if<router::LateAnswer>(&item)) {
      answer(late->flow_id, late->ticket, late->refusal);
      flush_ack();
    } else if (const auto* closed = std::get_if<router::PublisherClosed>(&item)) {
      conversation_.refuse({}, closed->reason, encode(about_flow(smf::AssuredType::close_flow, closed->flow_id)));
    }
  }

  void on_frame(const smf::Frame& frame) {
    const smf::Protocol protocol = frame.header.protocol;
    if (client() != nullptr) {
      if (is_silenced()) return;
      if (protocol == smf::Protocol::message) return on_message(frame);
      count(router::TrafficKind::control_received, frame.size());
    } else if (protocol != smf::Protocol::client_control && protocol != smf::Protocol::keep_alive) {
      return close("it sent a request before logging in", router::DisconnectReason::protocol_error);
    }
    flush_ack();
    const Request request{protocol, smf::find_correlation_tag(frame)};
    switch (protocol) {
      case smf::Protocol::keep_alive: return conversation_.send({protocol}, std::nullopt, {});
      case smf::Protocol::client_control: return on_client_control(request, frame);
      case smf::Protocol::assured_control:
      case smf::Protocol::assured_pass_through: return on_assured({.tag = request.tag}, frame);
      case smf::Protocol::jndi: return on_jndi(request, frame);
      case smf::Protocol::subscription: {
        const auto subscription = smf::parse_subscription_request(frame.body);
        return subscription ? on_subscription(conversation_, request, *subscription) : close_for(subscription.error());
      }
      default: refuse_unknown(request, fmt::format("SMF Protocol {} Is", static_cast<int>(protocol)), {});
    }
  }

  void refuse_unknown(const Request& request, std::string_view what, std::string_view body) {
    const router::Refusal refusal = router::Refusal(router::Reason::not_simulated, std::string(what));
    log(refusal.text());
    conversation_.refuse(request, refusal, body);
  }

  void on_client_control(const Request& request, const smf::Frame& frame) {
    const auto control = smf::parse_client_control(frame.body);
    if (!control) return close_for(control.error());
    if (client() != nullptr && control->type == smf::ClientType::update) {
      return on_client_update(conversation_, request, *control);
    }
    if (client() != nullptr || is_waiting() || control->type != smf::ClientType::login) {
      return close("it must log in first, and only once", router::DisconnectReason::protocol_error);
    }
    if (router_.is_down()) {
      ending_ = Ending::reset;
      return wake_();
    }
    on_login(request, read_login(frame, *control, peer_), frame.size());
  }

  void on_login(const Request& request, const router::Result<LoginRequest>& login, std::size_t frame_bytes) {
    if (login && login->login.scheme == router::AuthenticationScheme::oauth &&
        waits_for_verdict(router_, login->login, login->tokens, [this, request, login, frame_bytes] {
          if (ending_ == Ending::none) on_login(request, login, frame_bytes);
          wake_();
        })) {
      return;
    }
    const auto admitted = login ? log_in(router_, login->login, login->password) : login.error();
    if (!admitted) {
      conversation_.refuse(request, admitted.error(), encode(smf::ClientControl{smf::ClientType::login}));
      return close("its login was refused: " + to_string(admitted.error()), router::DisconnectReason::forced);
    }
    if (const router::Peer& agreed = login->login.peer;
        agreed.tls_downgraded || agreed.compressed != peer_.compressed) {
      recoding_ = {.leave_tls = agreed.tls_downgraded, .compress = agreed.compressed};
    }
    keep_alive_interval_s_ = login->keep_alive_interval_s;
    count(router::TrafficKind::control_received, frame_bytes);
    conversation_.accept(request, encode(login_response(*client())));
  }

  void on_assured(const Request& request, const smf::Frame& frame) {
    const auto control = smf::parse_assured_control(frame.body);
    if (!control) return close_for(control.error());
    if (smf::find_response(frame)) return;  // The client is answering us.
    if (on_assured_control(conversation_, request, *control)) return;
    refuse_unknown(request, fmt::format("AssuredCtrl Type {} Is", static_cast<int>(control->type)),
                   encode(smf::AssuredControl{control->type}));
  }

  void on_jndi(const Request& request, const smf::Frame& frame) {
    const auto reply = semp_.answer_jndi(client()->vpn->name, smf::read_text(frame.body));
    reply ? conversation_.accept(request, *reply) : conversation_.refuse(request, router::Reason::jndi_shutdown, {});
  }

  void on_message(const smf::Frame& frame) {
    count(router::TrafficKind::data_received, frame.size());
    const auto parsed = smf::parse_message(frame, scratch_);
    if (!parsed) return close_for(parsed.error());
    const auto& [message, transfer] = *parsed;
    if (transfer.flow_id) return on_guaranteed(message, transfer);
    const Request as_message{smf::Protocol::message};
    if (message.topic.starts_with(cache_request_prefix)) return refuse_unknown(as_message, "Caching Is", {});
    if (const auto refusal = send_direct(message).refusal) conversation_.refuse(as_message, *refusal, {});
  }

  void on_guaranteed(const smf::MessageView& message, const smf::Transfer& transfer) {
    const auto receipt = send(*transfer.flow_id, message, {transfer.id, transfer.previous_id});
    if (!receipt) return log(fmt::format("dropped a message for flow {}, which is not open", *transfer.flow_id));
    if (receipt->answered) answer(*transfer.flow_id, transfer.id, receipt->refusal);
  }

  void answer(router::FlowId flow_id, std::uint64_t id, const std::optional<router::Refusal>& refusal) {
    if (refusal || (pending_ack_ && pending_ack_->flow_id != flow_id)) flush_ack();
    pending_ack_ = {flow_id, id};
    if (refusal) flush_ack(smf::Response{refusal->code(), refusal->text()});
  }

  // Acks are cumulative, so one serves all the messages of a read. Each has a Response: the C client would otherwise
  // reuse the last one it saw, an error too.
  void flush_ack(smf::Response response = {}) {
    if (!pending_ack_) return;
    auto ack = about_flow(smf::AssuredType::ack, pending_ack_->flow_id);
    conversation_.send({}, response, encode(ack.add_number(Field::last_id_acked, pending_ack_->id, 8)));
    pending_ack_.reset();
  }

  struct PendingAck {
    router::FlowId flow_id;
    std::uint64_t id;
  };

  router::Router& router_;
  SempService& semp_;
  router::Peer peer_;
  Wake wake_;
  Conversation conversation_;
  LargePayload large_payload_;
  smf::Framer framer_;
  std::string scratch_;
  std::optional<PendingAck> pending_ack_;
  std::optional<Recoding> recoding_;
  Ending ending_ = Ending::none;
  std::chrono::milliseconds age_{0};
  std::chrono::milliseconds silent_for_{0};
  std::size_t bytes_before_login_ = 0;
  std::uint64_t keep_alive_interval_s_ = 0;
};

}  // namespace

void Conversation::send(const Request& request, std::optional<smf::Response> response, std::string_view body) {
  const std::size_t before = output.size();
  smf::append_control_frame(output, request.protocol, request.tag, response, body);
  if (link.client() != nullptr) link.count(router::TrafficKind::control_sent, output.size() - before);
}

std::unique_ptr<StreamSession> make_smf_session(Node& node, SempService& semp, router::Peer peer, Wake wake) {
  return std::make_unique<SmfSession>(node, semp, std::move(peer), std::move(wake));
}

}  // namespace smfsim::services
