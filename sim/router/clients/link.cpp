#include "sim/router/clients/link.hpp"

#include "sim/router/access/authentication.hpp"
#include "sim/router/messaging/flows.hpp"
#include "sim/router/messaging/strikes.hpp"
#include "sim/router/state/limits.hpp"

namespace smfsim::router {
namespace {

[[gnu::always_inline]] inline void count_by_mode(Client& client, std::array<Volume, 3> TrafficStats::* way,
                                                 DeliveryMode mode, Volume volume) {
  (client.stats.traffic.*way)[static_cast<std::size_t>(mode)] += volume;
  (client.vpn->stats.*way)[static_cast<std::size_t>(mode)] += volume;
}

void count_traffic(Client& client, Traffic TrafficStats::* kind, Volume volume) {
  const Instant now = client.vpn->world.now();
  (client.stats.traffic.*kind).add(now, volume);
  (client.vpn->stats.*kind).add(now, volume);
}

}  // namespace

void Link::count_received_as(DeliveryMode mode) {
  if (const auto bytes = std::exchange(bytes_of_unknown_mode_, std::nullopt)) {
    count_by_mode(*client_, &TrafficStats::received_by_mode, mode, {1, *bytes});
  }
}

bool Link::waits_for_verdict(Router& router, const Login& login, Tokens tokens, std::function<void()> resume) {
  if (verdict_ || !router.check_tokens) return false;
  const auto vpn = choose_vpn(router, login);
  if (!vpn || !(*vpn)->settings().oauth_enabled) return false;
  if (login.peer.tls_version.empty() && router.log && !std::exchange(router.has_warned_of_plain_tokens, true))
    router.log("warning: a client sent a token without TLS, which smfsim accepts and a real broker may not");
  token_check_ =
      router.check_tokens((*vpn)->name, std::move(tokens), [this, resume = std::move(resume)](Verdict verdict) {
        verdict_ = std::make_shared<const Verdict>(std::move(verdict));
        token_check_.reset();
        resume();
      });
  return true;
}

Result<> Link::check_credentials(Router& router, Login login, std::string_view password) const {
  login.verdict = verdict_;
  return router::check_credentials(router, std::move(login), password);
}

Result<> Link::log_in(Router& router, Login login, std::string_view password) {
  login.verdict = std::move(verdict_);
  const auto admitted =
      admit(router, std::move(login), password, *this, [this](const Client& client) { return choose_name(client); });
  if (!admitted) return admitted.error();
  client_ = *admitted;
  return {};
}

void Link::log_out(DisconnectReason reason) {
  if (client_ != nullptr) disconnect(*client_, reason);
}

void Link::on_leaving(Client& client, DisconnectReason reason) {
  client_ = nullptr;
  on_disconnected(client, reason);
}

// Each message is dispatched before the next is taken, so that what consumers get does not depend on how a transport
// happened to batch them.
Receipt Link::send_direct(const MessageView& message) {
  count_received_as(DeliveryMode::direct);
  Receipt receipt = publish_direct(*client_, message);
  client_->vpn->world.dispatch_now();
  return receipt;
}

Receipt Link::send(const MessageView& message, TransactedSession* session) {
  if (message.envelope.mode == DeliveryMode::direct) return send_direct(message);
  FlowId flow_id = session == nullptr ? own_publisher_ : session->publishers.empty() ? 0 : *session->publishers.begin();
  if (!client_->publishers.contains(flow_id)) {
    if (is_silenced()) return {.answered = false};
    const auto opened =
        open_publisher(*client_, {.session_id = session != nullptr ? std::optional(session->id) : std::nullopt});
    if (!opened) return {.refusal = opened.error()};
    flow_id = (*opened)->flow_id;
    if (session == nullptr) own_publisher_ = flow_id;
  }
  return *send(flow_id, message, {++last_ticket_});
}

std::optional<Receipt> Link::send(FlowId publisher, const MessageView& message, Sequence sequence) {
  count_received_as(message.envelope.mode);
  Publisher* open = find_in(client_->publishers, publisher);
  if (open == nullptr) return std::nullopt;
  std::optional<Receipt> receipt = publish_guaranteed(*open, message, sequence);
  client_->vpn->world.dispatch_now();
  return receipt;
}

std::optional<Outbound> Link::take() {
  Client& client = *client_;
  const bool stalled = client.trouble.silenced || client.trouble.stall_timer.deadline();
  auto item = stalled ? std::nullopt : client.egress.pop();
  if (!item && !stalled) client.output_announced = false;
  const auto* delivery = item ? std::get_if<Delivery>(&*item) : nullptr;
  if (delivery != nullptr) last_taken_mode_ = delivery->mode();
  if (delivery != nullptr && is_held_up(*delivery)) item.reset();
  return item;
}

bool Link::may_be_held_up() const {
  const Trouble& trouble = client_->trouble;
  return trouble.silenced || trouble.stall_timer.deadline() || trouble.stall_served ||
         !client_->vpn->router.faults.are_idle();
}

// True if a fault has put the delivery back, to go out later with all that follows it.
bool Link::is_held_up(const Delivery& delivery) {
  Client& client = *client_;
  Router& router = client.vpn->router;
  if (std::exchange(client.trouble.stall_served, false) || router.faults.are_idle()) return false;
  const Flow* flow = find_in(client.flows, delivery.flow_id);
  const auto struck = strike(client, {.point = FaultPoint::delivery,
                                      .queue = flow != nullptr ? std::string_view(flow->endpoint.name) : "",
                                      .topic = delivery.message->topic(),
                                      .message = delivery.message.get(),
                                      .is_first = !delivery.redelivered && (flow == nullptr || !flow->is_browser())});
  if (!struck || struck->action != FaultAction::delay) return false;
  client.egress.put_back(delivery);
  client.trouble.stall_served = true;
  client.trouble.stall_timer.set(router.world.clock, router.now() + struck->delay, [&client] {
    client.output_announced = false;
    client.announce_output();
  });
  return true;
}

void Link::grant(FlowId flow_id, const Credit& credit) {
  if (Flow* flow = find_in(client_->flows, flow_id); flow != nullptr && !is_silenced())
    flow->endpoint.grant(*flow, credit);
}

// In a transaction, only a commit settles.
bool Link::settle(FlowId flow_id, MessageId id, Outcome outcome) {
  Flow* flow = find_in(client_->flows, flow_id);
  if (flow == nullptr) return true;
  if (flow->terms.session_id || is_silenced()) return false;
  Endpoint& endpoint = flow->endpoint;
  const bool may_be_struck = !client_->vpn->router.faults.are_idle() && outcome == Outcome::accepted &&
                             !flow->is_browser() && flow->unacked().contains(id);
  if (may_be_struck) {
    const Message& message = *endpoint.messages().at(id).message;
    const auto struck = strike(
        *client_, {.point = FaultPoint::ack, .queue = endpoint.name, .topic = message.topic(), .message = &message});
    if (struck && struck->action == FaultAction::redeliver)
      endpoint.take_back(*flow, id, "its acknowledgement was lost");
    if (struck) return struck->action == FaultAction::redeliver;
  }
  router::settle(*flow, id, outcome);
  return true;
}

bool Link::is_outstanding(FlowId flow_id, MessageId id) const {
  const Flow* flow = find_in(client_->flows, flow_id);
  return flow != nullptr && flow->unacked().contains(id);
}

void Link::count_sent(DeliveryMode mode, Volume volume) {
  count_traffic(*client_, &TrafficStats::data_sent, volume);
  count_by_mode(*client_, &TrafficStats::sent_by_mode, mode, volume);
  watch_rates(*client_->vpn);
}

[[gnu::flatten]] void Link::count(TrafficKind kind, std::uint64_t bytes) {
  switch (kind) {
    case TrafficKind::control_received: return count_traffic(*client_, &TrafficStats::control_received, {1, bytes});
    case TrafficKind::control_sent: return count_traffic(*client_, &TrafficStats::control_sent, {1, bytes});
    case TrafficKind::data_sent: return count_sent(last_taken_mode_, {1, bytes});
    case TrafficKind::data_received:
      count_traffic(*client_, &TrafficStats::data_received, {1, bytes});
      bytes_of_unknown_mode_ = bytes;
      watch_rates(*client_->vpn);
  }
}

}  // namespace smfsim::router
