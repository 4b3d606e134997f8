#include "sim/router/messaging/publishing.hpp"

#include <fmt/format.h>
#include <algorithm>

#include "sim/router/access/acl.hpp"
#include "sim/router/messaging/direct_delivery.hpp"
#include "sim/router/messaging/endpoints.hpp"
#include "sim/router/messaging/replay_log.hpp"
#include "sim/router/messaging/responders.hpp"
#include "sim/router/state/events.hpp"
#include "sim/router/state/refusals.hpp"

namespace smfsim::router {
namespace {

using DiscardCounter = std::uint64_t PublishStats::*;

DiscardCounter counter_for(Discard discard) {
  switch (discard) {
    case Discard::over_quota: return &PublishStats::endpoint_over_quota;
    case Discard::too_big: return &PublishStats::too_big;
    case Discard::disabled: return &PublishStats::endpoint_disabled;
    case Discard::low_priority: return &PublishStats::low_priority;
    case Discard::no_local: break;
  }
  return &PublishStats::no_local;
}

Client& next_member_of(ShareGroup& group) {
  const auto later = group.members.upper_bound(group.last_served);
  const auto& [place, member] = later == group.members.end() ? *group.members.begin() : *later;
  group.last_served = place;
  return *member;
}

// Decides where one message goes, or why it is refused.
class Decision {
 public:
  Decision(Vpn& vpn, Client* publisher, const Message& message, Routing& routing, PublishStats* flow_stats)
      : vpn_(vpn),
        router_(vpn.router),
        publisher_(publisher),
        message_(message),
        routing_(routing),
        flow_stats_(flow_stats),
        guaranteed_(message.envelope().mode != DeliveryMode::direct) {}

  void make() {
    if (!is_affordable() || !is_publishable()) return;
    Endpoint* named = find_queue_by_topic(vpn_, message_.topic());
    if (named == nullptr && guaranteed_ && message_.envelope().to_queue) {
      return refuse(about_topic(Reason::queue_not_found), &PublishStats::queue_not_found);
    }
    collect(named);
    routing_.responder = find_responder(vpn_, message_.topic());
    if (!routing_.endpoints.empty()) return admit(named);
    if (guaranteed_ && publisher_ != nullptr && publisher_->profile.reject_on_no_match) {
      // Only endpoints count as a match, yet direct subscribers still get the message [guess].
      return refuse(about_topic(Reason::no_subscription_match), &PublishStats::no_match);
    }
    if (routing_.clients.empty() && routing_.groups.empty() && routing_.responder == nullptr) {
      count(&PublishStats::no_match);
      router_.journal.note(message_, Fate::unmatched);
    }
  }

  void add_direct_routes() {
    std::vector<Endpoint*> chosen = std::exchange(routing_.endpoints, {});
    collect(nullptr);
    routing_.endpoints = std::move(chosen);
    routing_.responder = find_responder(vpn_, message_.topic());
    if (routing_.endpoints.empty() && routing_.clients.empty() && routing_.groups.empty() &&
        routing_.responder == nullptr)
      router_.journal.note(message_, Fate::unmatched);
  }

 private:
  [[nodiscard]] Refusal about_topic(Reason reason) const { return {reason, std::string(message_.topic())}; }

  void count(DiscardCounter counter) {
    if (flow_stats_ != nullptr) ++(flow_stats_->*counter);
    if (publisher_ == nullptr) return;
    ++(publisher_->stats.discards.*counter);
    ++publisher_->stats.traffic.received_discards;
    ++vpn_.stats.received_discards;
    ++(vpn_.stats.discards.*counter);
    if (guaranteed_) ++(vpn_.spool_stats.discards.*counter);
  }

  void refuse(Refusal refusal, DiscardCounter counter) {
    count(counter);
    note_refusal(router_, message_, refusal);
    routing_.refusal = std::move(refusal);
    routing_.endpoints.clear();
  }

  void raise_once(bool OneShotEvents::* flag, event::Id id) {
    if (publisher_ == nullptr || std::exchange(publisher_->raised.*flag, true)) return;
    raise(router_, id, about(*publisher_), {{"msgSize", std::to_string(message_.spool_size())}});
  }

  bool is_affordable() {
    constexpr std::uint64_t bytes_per_unit = 4096;
    const auto name_loop = [this] {
      return fmt::format(
          "a publishing loop: messages to '{}'{} keep causing one another, through a responder or a handler. The "
          "latest has been refused",
          message_.topic(), publisher_ != nullptr ? fmt::format(" from '{}'", publisher_->name) : "");
    };
    if (router_.world.afford(1 + (message_.wire_size() / bytes_per_unit), name_loop)) return true;
    routing_.refusal = Reason::loop_stopped;
    note_refusal(router_, message_, *routing_.refusal);
    return false;
  }

  bool is_publishable() {
    const std::uint64_t size = message_.spool_size();
    if (topic::problem_with(message_.topic())) {
      refuse(Reason::topic_invalid, &PublishStats::invalid_topic);
    } else if (size > (guaranteed_ ? max_guaranteed_message_bytes : max_direct_message_bytes)) {
      raise_once(&OneShotEvents::message_too_big, event::Id::client_client_message_too_big);
      refuse(Reason::too_large, &PublishStats::too_big);
    } else if (publisher_ != nullptr && !may_publish(*publisher_, message_.topic())) {
      refuse(about_topic(Reason::publish_acl_denied), &PublishStats::acl_denied);
      note_refused(router_, *publisher_,
                   {.kind = RequestKind::publish,
                    .subject = std::string(message_.topic()),
                    .refusal = Reason::publish_acl_denied});
    } else if (guaranteed_ && !router_.settings().guaranteed_messaging_enabled) {
      refuse(Reason::service_unavailable, &PublishStats::endpoint_disabled);
    } else if (size > vpn_.settings().large_message_kb * 1024) {
      raise_once(&OneShotEvents::large_message, event::Id::client_client_large_message);
    }
    return !routing_.refusal;
  }

  // One copy for each client and each endpoint, however many of its subscriptions match.
  void collect(Endpoint* named) {
    const std::span<const Route> routes = vpn_.routes.recent.match(message_.topic());
    const std::uint64_t excepted = ++router_.routing_mark;
    met_ = ++router_.routing_mark;
    for (const Route& route : routes) {
      if (route.kind == Route::Kind::endpoint_exception) route.subscriber->routing_mark = excepted;
    }
    if (named != nullptr) add(*named);
    for (const Route& route : routes) {
      Subscriber& subscriber = *route.subscriber;
      if (subscriber.routing_mark == met_ || route.kind == Route::Kind::endpoint_exception) continue;
      if (subscriber.routing_mark == excepted) {
        subscriber.routing_mark = met_;
        router_.journal.note(message_, Fate::excepted, static_cast<Endpoint&>(subscriber).label);
      } else if (route.kind == Route::Kind::endpoint) {
        add(static_cast<Endpoint&>(subscriber));
      } else if (route.kind == Route::Kind::share_group) {
        routing_.groups.push_back(&static_cast<ShareGroup&>(subscriber));
      } else if (route.kind == Route::Kind::client_always || !message_.envelope().deliver_to_one) {
        add(static_cast<Client&>(subscriber));
      }
    }
    if (message_.envelope().deliver_to_one) add_one_client(routes);
  }

  void add(Endpoint& endpoint) {
    endpoint.routing_mark = met_;
    if (selects(endpoint.selector, message_)) return routing_.endpoints.push_back(&endpoint);
    router_.journal.note(message_, Fate::not_selected, endpoint.label, Label(endpoint.selector.text()));
  }

  [[nodiscard]] bool stays_local(const Client& client) const { return &client == publisher_ && client.login.no_local; }

  [[gnu::always_inline]] void add(Client& client) {
    client.routing_mark = met_;
    if (stays_local(client)) return router_.journal.note(message_, Fate::kept_local, client.label);
    routing_.clients.push_back(&client);
  }

  // The best priority wins; equals take turns.
  void add_one_client(std::span<const Route> routes) {
    const auto rank = [](const Client& client) {
      return std::pair(client.login.deliver_to_one_priority, client.direct.last_picked);
    };
    Client* best = nullptr;
    for (const Route& route : routes) {
      if (route.kind != Route::Kind::client || route.subscriber->routing_mark == met_) continue;
      auto* client = static_cast<Client*>(route.subscriber);
      if (!stays_local(*client) && (best == nullptr || rank(*client) < rank(*best))) best = client;
    }
    if (best == nullptr) return;
    best->direct.last_picked = met_;
    add(*best);
  }

  // What the publisher is told of a discard, if the endpoint is set to tell.
  std::optional<std::pair<Refusal, DiscardCounter>> nack_for(const Endpoint& endpoint, Discard discard, bool named) {
    const RejectToSender setting = endpoint.settings().reject_to_sender;
    if (!guaranteed_ || setting == RejectToSender::never) return std::nullopt;
    const DiscardCounter counter = counter_for(discard);
    if (discard == Discard::disabled && named) return {{about_topic(Reason::queue_shutdown), counter}};  // A guess.
    if (discard == Discard::disabled && setting != RejectToSender::always) return std::nullopt;
    return {{about_topic(reason_for(discard)), counter}};
  }

  // All or nothing: one refusal, and nobody gets the message. A direct message cannot be refused for want of room.
  void admit(const Endpoint* named) {
    std::optional<std::pair<Refusal, DiscardCounter>> nack;
    if (const auto full = vpn_.check_spool()) {
      for (const Endpoint* endpoint : routing_.endpoints) {
        router_.journal.note(message_, Fate::discarded, endpoint->label, Label(Refusal(*full).text()));
      }
      routing_.endpoints.clear();
      if (guaranteed_) nack = {about_topic(*full), &PublishStats::spool_over_quota};
    }
    std::erase_if(routing_.endpoints, [&](Endpoint* endpoint) {
      const auto discard = endpoint->check_admission(message_, publisher_);
      if (discard && !nack) nack = nack_for(*endpoint, *discard, endpoint == named);
      return discard.has_value();
    });
    if (!nack) return;
    refuse(std::move(nack->first), nack->second);
    routing_.clients.clear();
    routing_.groups.clear();
  }

  Vpn& vpn_;
  Router& router_;
  Client* publisher_;
  const Message& message_;
  Routing& routing_;
  PublishStats* flow_stats_;
  bool guaranteed_;
  std::uint64_t met_ = 0;
};

}  // namespace

MessagePtr receive(Vpn& vpn, Client* publisher, const MessageView& view) {
  Router& router = vpn.router;
  const MessageId id = ++router.last_ids.message;
  MessagePtr message = Message::make({.id = id,
                                      .published_id = id,
                                      .published_at = router.now(),
                                      .publisher_id = publisher != nullptr ? publisher->id : 0,
                                      .was_dmq_eligible = view.envelope.dmq_eligible,
                                      .may_be_of_loop = router.world.is_deep()},
                                     view);
  router.journal.add(Journal::Publication{message, vpn.label, publisher != nullptr ? publisher->label : Label()});
  return message;
}

void route(Vpn& vpn, Client* publisher, const Message& message, Routing& routing, PublishStats* flow_stats) {
  routing.clients.clear();
  routing.groups.clear();
  routing.endpoints.clear();
  routing.refusal.reset();
  routing.responder = nullptr;
  Decision(vpn, publisher, message, routing, flow_stats).make();
}

void add_direct_routes(Vpn& vpn, Client* publisher, const Message& message, Routing& routing) {
  Decision(vpn, publisher, message, routing, nullptr).add_direct_routes();
}

void deliver(Vpn& vpn, const Client* publisher, const MessagePtr& message, const Routing& routing) {
  for (Client* client : routing.clients) send_direct(*client, message);
  for (ShareGroup* group : routing.groups) send_direct(next_member_of(*group), message);
  for (Endpoint* endpoint : routing.endpoints) endpoint->store(message);
  if (!routing.endpoints.empty()) ++vpn.spool_stats.spooled;
  if (routing.refusal) return;
  vpn.journal.accept(*message, vpn.label, routing.responder != nullptr ? routing.responder->id : 0);
  if (routing.responder != nullptr) call_responder(vpn, *routing.responder, message);
  if (vpn.replay_log && (message->envelope().mode != DeliveryMode::direct || !routing.endpoints.empty())) {
    log_for_replay(vpn, message);
  }
  for (const auto& tap : vpn.router.message_taps) tap(vpn, publisher, message);
}

Receipt publish(Vpn& vpn, Client* publisher, const MessageView& view, PublishStats* flow_stats) {
  Routing& routing = vpn.router.routing;
  const MessagePtr message = receive(vpn, publisher, view);
  route(vpn, publisher, *message, routing, flow_stats);
  deliver(vpn, publisher, message, routing);
  const bool is_taken = !routing.refusal;
  return {.id = message->id(), .refusal = std::move(routing.refusal), .is_taken = is_taken};
}

void publish_event(Vpn& vpn, const event::Event& event, std::string_view recorded_topic) {
  const EventPublishing switches = vpn.settings().events;
  const std::string payload = event::payload_of(event);
  const std::string topic = recorded_topic.empty() ? topic_of(vpn.router, event) : std::string(recorded_topic);
  if (switches.under_log || !switches.under_sys) publish(vpn, nullptr, {.topic = topic, .body = payload});
  if (switches.under_sys) publish(vpn, nullptr, {.topic = event::sys_topic_of(topic), .body = payload});
}

void note_refusal(Router& router, const Message& message, const Refusal& refusal) {
  router.journal.note(message, Fate::refused, Label(to_string(refusal)));
}

}  // namespace smfsim::router
