#include "sim/router/messaging/direct_delivery.hpp"

#include "sim/router/state/events.hpp"

namespace smfsim::router {
namespace {

[[gnu::noinline]] void report_drop(Client& client, const Message& message) {
  Router& router = client.vpn->router;
  router.journal.note(message, Fate::dropped_slow, client.label);
  ++client.stats.traffic.sent_discards;
  ++client.vpn->stats.sent_discards;
  // Once a minute at most [guess].
  if (client.direct.last_discard_event && router.now() < *client.direct.last_discard_event + std::chrono::minutes(1))
    return;
  client.direct.last_discard_event = router.now();
  raise(router, event::Id::client_client_egress_msg_discard, about(client));
}

Egress::Position enqueue(Client& client, const MessagePtr& message) {
  client.vpn->router.journal.note(*message, Fate::sent_direct, client.label);
  const Egress::Position position = client.egress.push_direct(message);
  const EgressQueueSettings& settings = client.profile.direct_queues[position.class_of_service];
  while (const MessagePtr dropped = client.egress.drop_excess(position.class_of_service, settings)) {
    report_drop(client, *dropped);
  }
  client.announce_output();
  return position;
}

// After a message on a topic, later ones are held for the delay, and only the latest of them is sent.
void send_and_hold_back(Client& client, ByName<ElidedTopic>::iterator topic, const MessagePtr& message) {
  topic->second.position = enqueue(client, message);
  if (client.profile.eliding_delay_ms == 0) return;
  Clock& clock = client.vpn->router.world.clock;
  topic->second.timer.set(clock, clock.now() + Duration(client.profile.eliding_delay_ms), [&client, topic] {
    if (const MessagePtr held = std::exchange(topic->second.held, nullptr)) send_and_hold_back(client, topic, held);
  });
}

bool make_room_for_topic(Client& client) {
  if (client.direct.elided_topics.size() < client.profile.eliding_max_topics) return true;
  // A few at a time, in turn, so that a message costs the same however many topics there are.
  constexpr std::size_t most_examined = 256;
  auto& topics = client.direct.elided_topics;
  auto next = topics.lower_bound(client.direct.next_to_forget);
  std::size_t forgotten = 0;
  for (std::size_t left = std::min(topics.size(), most_examined); left > 0; --left) {
    if (next == topics.end()) next = topics.begin();
    const bool is_idle = !next->second.timer.deadline() && !client.egress.is_waiting(next->second.position);
    next = is_idle ? topics.erase(next) : std::next(next);
    forgotten += is_idle ? 1 : 0;
  }
  client.direct.next_to_forget = next == topics.end() ? "" : next->first;
  if (forgotten == 0 && !std::exchange(client.raised.max_eliding_topics, true)) {
    raise(client.vpn->router, event::Id::client_client_max_eliding_topics_reached, about(client),
          {{"limit", std::to_string(client.profile.eliding_max_topics)}});
  }
  return forgotten > 0;
}

[[gnu::noinline]] void send_eliding(Client& client, const MessagePtr& message) {
  Router& router = client.vpn->router;
  auto topic = client.direct.elided_topics.find(message->topic());
  if (topic == client.direct.elided_topics.end()) {
    if (!make_room_for_topic(client)) {
      enqueue(client, message);  // Topics over the limit pass unelided [guess].
      return;
    }
    return send_and_hold_back(client, client.direct.elided_topics.try_emplace(std::string(message->topic())).first,
                              message);
  }
  ElidedTopic& state = topic->second;
  MessagePtr elided;
  if (state.timer.deadline()) {
    elided = std::exchange(state.held, message);
  } else if (elided = client.egress.replace(state.position, message); elided) {
    router.journal.note(*message, Fate::sent_direct, client.label);
  } else {
    send_and_hold_back(client, topic, message);
  }
  if (elided) router.journal.note(*elided, Fate::elided, client.label);
}

}  // namespace

[[gnu::flatten]] void send_direct(Client& client, const MessagePtr& message) {
  if (client.profile.eliding_enabled && message->envelope().eliding_eligible) return send_eliding(client, message);
  enqueue(client, message);
}

}  // namespace smfsim::router
