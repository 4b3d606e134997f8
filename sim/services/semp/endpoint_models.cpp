// Queues and topic endpoints with their subscriptions, flows and templates; and replay logs.
#include <algorithm>
#include <array>

#include "sim/router/messaging/endpoints.hpp"
#include "sim/router/messaging/replay_log.hpp"
#include "sim/router/messaging/subscriptions.hpp"
#include "sim/services/semp/fields.hpp"
#include "sim/services/semp/model.hpp"
#include "sim/services/semp/partition_names.hpp"

namespace smfsim::services {
namespace {

using router::Endpoint;
using router::EndpointKind;
using semp::Code;
using semp::Error;
using semp::Json;
using semp::Key;
using semp::Range;
using semp::Status;

void add_counters(Json& object, const router::EndpointStats& stats, router::Instant now) {
  add_bind_counts(object, stats.binds);
  object["spooledMsgCount"] = stats.spooled.messages.total();
  object["spooledByteCount"] = stats.spooled.bytes.total();
  for (const auto& [rate, average, counter] : {std::tuple{"rxMsgRate", "averageRxMsgRate", &stats.spooled.messages},
                                               {"rxByteRate", "averageRxByteRate", &stats.spooled.bytes},
                                               {"txMsgRate", "averageTxMsgRate", &stats.delivered.messages},
                                               {"txByteRate", "averageTxByteRate", &stats.delivered.bytes}}) {
    object[rate] = counter->rate(now);
    object[average] = counter->average_rate(now);
  }
  object["msgSpoolPeakUsage"] = stats.peak_bytes;
  object["deletedMsgCount"] = stats.deleted;
  object["redeliveredMsgCount"] = stats.redelivered;
  object["disabledDiscardedMsgCount"] = stats.disabled_discards;
  object["maxMsgSpoolUsageExceededDiscardedMsgCount"] = stats.over_quota_discards;
  object["maxMsgSizeExceededDiscardedMsgCount"] = stats.too_big_discards;
  object["noLocalDeliveryDiscardedMsgCount"] = stats.no_local_discards;
  object["lowPriorityMsgCongestionDiscardedMsgCount"] = stats.low_priority_discards;
  object["maxTtlExpiredDiscardedMsgCount"] = stats.expired.discarded;
  object["maxTtlExpiredToDmqMsgCount"] = stats.expired.moved;
  object["maxTtlExpiredToDmqFailedMsgCount"] = stats.expired.move_failed;
  object["maxRedeliveryExceededDiscardedMsgCount"] = stats.redelivery_exceeded.discarded;
  object["maxRedeliveryExceededToDmqMsgCount"] = stats.redelivery_exceeded.moved;
  object["maxRedeliveryExceededToDmqFailedMsgCount"] = stats.redelivery_exceeded.move_failed;
  object["lastSpooledMsgId"] = stats.last_spooled_id;
  object["lowestAckedMsgId"] = stats.lowest_acked_id;
  object["highestAckedMsgId"] = stats.highest_acked_id;
  object["replayStartCount"] = stats.replays_started;
  object["replaySuccessCount"] = stats.replays_completed;
  object["replayedTxMsgCount"] = stats.replayed_delivered;
  object["replayedAckedMsgCount"] = stats.replayed_acked;
}

void add_state(Json& object, const Endpoint& endpoint) {
  const auto& messages = endpoint.messages();
  object["createdByManagement"] = !endpoint.created_by;
  object["bindCount"] = endpoint.flows().size();
  object["bindTimeForwardingMode"] = "store-and-forward";
  object["msgSpoolUsage"] = endpoint.spool_bytes();
  object["txUnackedMsgCount"] = endpoint.unacked_count();
  object["lowestMsgId"] = messages.empty() ? 0 : messages.oldest().message->id();
  object["highestMsgId"] = messages.empty() ? 0 : messages.newest().message->id();
  // An endpoint that has never replayed reads "complete" (a guess).
  constexpr std::array replay_states = {"complete", "pending-complete", "complete", "failed"};
  object["replayState"] = replay_states.at(static_cast<std::size_t>(endpoint.replay_state()));
  const bool congested = messages.size() > endpoint.settings().low_priority_messages.max;
  const char* congestion = congested ? "congested" : "not-congested";
  object["lowPriorityMsgCongestionState"] = endpoint.settings().reject_low_priority ? congestion : "disabled";

  if (!endpoint.is_queue()) {
    if (!endpoint.subscriptions.empty()) object["destinationTopic"] = endpoint.subscriptions.begin()->first;
    object["rxSelector"] = !endpoint.selector.empty();
    object["selector"] = endpoint.selector.text();
    return;
  }
  object["networkTopic"] = smf::queue_topic(endpoint.name);
  object["topicSubscriptionCount"] = endpoint.subscriptions.size();
  object["txSelector"] =
      std::ranges::any_of(endpoint.flows(), [](const auto& each) { return !each.second.terms.selector.empty(); });
  if (endpoint.partitions() == nullptr) return;
  const router::Partitions& partitions = *endpoint.partitions();
  const char* waiting = partitions.is_rebalance_due() ? "holddown" : "ready";
  object["partitionOperationalCount"] = partitions.size();
  object["partitionRebalanceStatus"] = partitions.is_handing_over() ? "rebalancing" : waiting;
  object["partitionScaleStatus"] = "ready";
}

void add_partition_state(Json& object, const Endpoint& queue, std::uint16_t number) {
  const router::Partition& partition = (*queue.partitions())[number];
  object["msgSpoolUsage"] = partition.bytes;
  object["partitionCount"] = 0;
  object["partitionNumber"] = number;
  object["partitionQueueName"] = queue.name;
  if (partition.owner == nullptr) {
    object["partitionStatus"] = partition.last_owner.empty() ? "unassigned" : "unbound";
    return;
  }
  object["partitionClientName"] = partition.owner->consumer.name;
  object["partitionStatus"] = partition.successor == nullptr ? "ready" : "paused";
}

Json read_endpoint(const Place& at) {
  Endpoint* endpoint = at.endpoint();
  if (endpoint == nullptr) return nullptr;
  Json object = shown(endpoint->settings(), at.kind());
  if (at.is_config()) return object;
  object["durable"] = endpoint->durable;
  object["endpointId"] = endpoint->id;
  object["virtualRouter"] = "primary";
  if (const auto partition = at.partition()) {
    add_partition_state(object, *endpoint, *partition);
  } else {
    add_state(object, *endpoint);
    add_counters(object, endpoint->stats, at.router.now());
  }
  return object;
}

bool shows_partitions(const Place& at) { return !at.is_config() && at.kind() == EndpointKind::queue; }

std::vector<Key> list_endpoints(const Place& at, const Range& range) {
  const auto key_of = [&](const auto& entry) {
    return entry.second.durable || !at.is_config() ? Key{entry.first} : Key();
  };
  auto keys = semp::keys_in(at.vpn->endpoints(at.kind()), range, range.from.empty() ? "" : range.from[0], key_of);
  if (!shows_partitions(at)) return keys;
  const auto partitions = partition_names(*at.vpn, range);
  keys.insert(keys.end(), partitions.begin(), partitions.end());
  std::ranges::sort(keys);
  keys.resize(std::min(keys.size(), range.limit));
  return keys;
}

std::size_t count_endpoints(const Place& at) {
  const std::size_t all = at.vpn->endpoints(at.kind()).size();
  if (at.is_config()) return all - at.vpn->temporary_endpoints.at(static_cast<std::size_t>(at.kind()));
  return all + (shows_partitions(at) ? count_partitions(*at.vpn) : 0);
}

Status write_endpoint(const Place& at, const Json& attributes) {
  Endpoint* endpoint = at.endpoint();
  const auto settings = changed_by(
      attributes, endpoint != nullptr ? endpoint->settings() : router::default_settings(at.kind()), at.kind());
  if (endpoint == nullptr)
    return to_status(router::Administrator::add_endpoint(*at.vpn, at.kind(), at.name(), settings));
  router::configure(*endpoint, settings);
  return {};
}

constexpr Model endpoint_model(std::string_view route) {
  return {.route = route,
          .read = read_endpoint,
          .keys = list_endpoints,
          .size = count_endpoints,
          .write = write_endpoint,
          .remove =
              [](const Place& at) {
                router::delete_endpoint(*at.endpoint());
                return Status();
              },
          .slot = [](const Place& at) -> const router::Stored* {
            return at.endpoint() == nullptr ? nullptr : &at.endpoint()->stored;
          },
          .holds_every_value = true};
}

// A partition's subscriptions and flows are shown on its queue alone.
Endpoint* whole_endpoint(const Place& at) { return at.partition() ? nullptr : at.endpoint(); }

Status check_topic(const Place& at) {
  const std::string_view text = at.path.name();
  const auto parsed = topic::parse_subscription(text.substr(text.starts_with('!') ? 1 : 0));
  return parsed ? Status() : invalid_topic(at, parsed.error());
}

constexpr Model subscriptions = {
    .route = "msgVpns/queues/subscriptions",
    .read =
        [](const Place& at) {
          const Endpoint* queue = whole_endpoint(at);
          const auto* found = queue == nullptr ? nullptr : find_in(queue->subscriptions, at.path.name());
          return found == nullptr ? Json() : Json{{"createdByManagement", found->by_management}};
        },
    .keys =
        [](const Place& at, const Range& range) {
          return at.partition() ? std::vector<Key>() : names_in(at.endpoint()->subscriptions, range);
        },
    .size = [](const Place& at) { return at.partition() ? 0 : at.endpoint()->subscriptions.size(); },
    .write =
        [](const Place& at, const Json&) {
          const auto checked = check_topic(at);
          return checked ? to_status(router::subscribe(*at.endpoint(), at.path.name())) : checked;
        },
    .remove = [](const Place& at) { return to_status(router::unsubscribe(*at.endpoint(), at.path.name())); }};

constexpr Model flow_model(std::string_view route) {
  return {.route = route,
          .read =
              [](const Place& at) {
                const Endpoint* endpoint = at.id(2) > UINT32_MAX ? nullptr : whole_endpoint(at);
                const auto* flow =
                    endpoint == nullptr ? nullptr : find_in(endpoint->flows(), static_cast<router::FlowId>(at.id(2)));
                return flow == nullptr ? Json() : describe_flow(at, *flow);
              },
          .keys =
              [](const Place& at, const Range& range) {
                return whole_endpoint(at) == nullptr ? std::vector<Key>() : ids_in_map(at.endpoint()->flows(), range);
              },
          .size = [](const Place& at) { return whole_endpoint(at) == nullptr ? 0 : at.endpoint()->flows().size(); }};
}

const router::EndpointTemplate* template_at(const Place& at) {
  return find_in(at.vpn->config().templates(at.kind()), at.name());
}

constexpr Model template_model(std::string_view route) {
  return {.route = route,
          .read =
              [](const Place& at) {
                return template_at(at) == nullptr ? Json() : shown(template_at(at)->settings, at.kind());
              },
          .keys = [](const Place& at,
                     const Range& range) { return names_in(at.vpn->config().templates(at.kind()), range); },
          .write =
              [](const Place& at, const Json& attributes) {
                return at.edit([&](auto& objects) {
                  pair_up(Fields::taken_from(attributes), objects.templates(at.kind())[at.name()].settings, at.kind());
                });
              },
          .remove =
              [](const Place& at) {
                return at.edit([&](auto& objects) { objects.templates(at.kind()).erase(at.name()); });
              },
          .slot = [](const Place& at) { return template_at(at) == nullptr ? nullptr : &template_at(at)->stored; }};
}

Json read_replay_log(const Place& at) {
  if (at.replay_log() == nullptr) return nullptr;
  Json object = shown(at.replay_config()->settings);
  if (!at.is_config()) object["msgSpoolUsage"] = at.replay_log()->bytes;
  return object;
}

constexpr Model replay_logs = {
    .route = "msgVpns/replayLogs",
    .read = read_replay_log,
    .keys = [](const Place& at, const Range& range) { return names_in(at.vpn->config().replay_logs, range); },
    .write =
        [](const Place& at, const Json& attributes) {
          return to_status(at.administrator().set_replay_log(*at.vpn, at.name(),
                                                             changed_by(attributes, router::ReplayLogSettings())));
        },
    .remove = [](const Place& at) { return at.edit([&](auto& objects) { objects.replay_logs.erase(at.name()); }); },
    .slot = [](const Place& at) { return at.replay_config() == nullptr ? nullptr : &at.replay_config()->stored; }};

constexpr Model replay_filters = {
    .route = "msgVpns/replayLogs/topicFilterSubscriptions",
    .read =
        [](const Place& at) {
          const auto* log = at.replay_config();
          return log != nullptr && log->topic_filters.contains(at.path.name()) ? Json::object() : Json();
        },
    .keys = [](const Place& at, const Range& range) { return names_in(at.replay_config()->topic_filters, range); },
    .write =
        [](const Place& at, const Json&) {
          if (auto checked = check_topic(at); !checked) return checked;
          return at.edit(
              [&](auto& objects) { objects.replay_logs.at(at.name()).topic_filters.insert(at.path.name()); });
        },
    .remove =
        [](const Place& at) {
          return at.edit([&](auto& objects) { objects.replay_logs.at(at.name()).topic_filters.erase(at.path.name()); });
        }};

constexpr auto endpoint_table = std::to_array<Model>({
    endpoint_model("msgVpns/queues"),
    endpoint_model("msgVpns/topicEndpoints"),
    subscriptions,
    flow_model("msgVpns/queues/txFlows"),
    flow_model("msgVpns/topicEndpoints/txFlows"),
    template_model("msgVpns/queueTemplates"),
    template_model("msgVpns/topicEndpointTemplates"),
    replay_logs,
    replay_filters,
});

}  // namespace

Json describe_flow(const Place& at, const router::Flow& flow) {
  const router::FlowStats& stats = flow.stats;
  const char* activity = flow.is_active() ? "active-consumer" : "inactive";
  Json object;
  object["activityState"] = flow.is_browser() ? "active-browser" : activity;
  object["activityUpdateState"] = flow.terms.wants_activity ? "synchronized" : "not-requested";
  object["bindTime"] = at.unix_time(flow.bound_at);
  object["clientName"] = flow.consumer.name;
  object["consumerRedeliveryRequestAllowed"] = flow.terms.may_fail;
  object["noLocalDelivery"] = flow.terms.no_local;
  object["selector"] = flow.terms.selector.text();  // Empty, not absent, in the vendor's tests.
  if (flow.terms.session_id) object["sessionName"] = client_of(flow).sessions.at(*flow.terms.session_id)->name;
  object["windowSize"] = flow.window();
  object["usedWindowSize"] = flow.in_transit();
  object["unackedMsgCount"] = flow.unacked().size();
  object["ackedMsgCount"] = object["storeAndForwardAckedMsgCount"] = stats.acked;
  object["lastAckedMsgId"] = stats.last_acked_id;
  object["redeliveredMsgCount"] = stats.redelivered;
  object["redeliveryRequestCount"] = stats.redelivery_requests;
  object["windowClosedCount"] = stats.window_closed;
  object["selectorExaminedMsgCount"] = stats.selector_examined;
  object["selectorMatchedMsgCount"] = stats.selector_matched;
  object["selectorNotMatchedMsgCount"] = stats.selector_examined - stats.selector_matched;
  return object;
}

std::span<const Model> endpoint_models() { return endpoint_table; }

}  // namespace smfsim::services
