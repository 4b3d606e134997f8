#pragma once

#include <limits>
#include <nlohmann/json.hpp>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "semp/store.hpp"
#include "sim/router/admin/administrator.hpp"
#include "sim/services/node.hpp"

// How the router's objects appear in SEMP: one Model for each route that the router knows. All other routes are stored.
namespace smfsim::services {

// A SEMP address, and what it leads to in the router. The look-ups give null for what does not exist.
struct Place {
  Node& node;
  router::Router& router;
  const semp::Path& path;
  router::Vpn* vpn;  // Not null below /msgVpns/{name}.
  bool from_file = false;

  router::Administrator administrator() const { return router::Administrator(router); }
  // Changes the object of the VPN that the path is at or under.
  semp::Status edit(const std::function<void(router::VpnObjects&)>& change) const { return edit(name(), change); }
  semp::Status edit(const std::string& object_name, const std::function<void(router::VpnObjects&)>& change) const {
    administrator().edit_named(*vpn, object_name, change);
    return {};
  }
  VpnState& state() const { return node.state_of(*vpn); }
  bool is_config() const { return path.resource->api == semp::Api::config; }
  // The name of the VPN's object that the path is at or under.
  const std::string& name() const { return path.name(1); }
  router::EndpointKind kind() const;
  // For a partition, its queue.
  router::Endpoint* endpoint() const;
  std::optional<std::uint16_t> partition() const;
  router::Client* client() const { return router::find_in(vpn->clients, name()); }
  const router::ReplayLogConfig* replay_config() const { return router::find_in(vpn->config().replay_logs, name()); }
  router::ReplayLog* replay_log() const { return replay_config() != nullptr ? &*vpn->replay_log : nullptr; }
  // The key at that depth as a number. Text that is not one gives an id that nothing has.
  std::uint64_t id(std::size_t depth) const;

  std::int64_t unix_time(router::Instant instant) const;
  std::int64_t seconds_since(router::Instant instant) const;
};

struct Model {
  std::string_view route;
  // The modelled attributes and, outside the config API, the live figures, among them those that only SEMP v1 shows.
  // Null if the object does not exist.
  semp::Json (*read)(const Place&);
  std::vector<semp::Key> (*keys)(const Place&, const semp::Range&) = nullptr;
  // Needed only where the engine asks for it with every page; otherwise the keys are counted.
  std::size_t (*size)(const Place&) = nullptr;
  semp::Status (*write)(const Place&, const semp::Json&) = nullptr;
  semp::Status (*remove)(const Place&) = nullptr;
  // Where the object's stored attributes and children are kept, if it can have any. Null if it does not exist.
  const router::Stored* (*slot)(const Place&) = nullptr;
  // `read` gives back whatever `write` took, so a write need not be read back.
  bool holds_every_value = false;
};

std::span<const Model> broker_models();
std::span<const Model> access_models();
std::span<const Model> group_models();
std::span<const Model> endpoint_models();
std::span<const Model> message_models();
std::span<const Model> client_models();
std::span<const Model> open_protocol_models();
std::span<const Model> bridge_models();
semp::Status act_on_bridge(const Place& at, const semp::Json& arguments);

semp::Status perform_action(const Place& action, const semp::Json& arguments);
bool is_modelled_action(std::string_view route);

// The router's refusal as SEMP's. Which code goes with which is a guess.
semp::Error to_error(const router::Refusal& refusal);

template <class T>
semp::Status to_status(const router::Result<T>& result) {
  return result ? semp::Status() : to_error(result.error());
}

// For an object whose key ends in a topic.
semp::Error invalid_topic(const Place& at, std::string_view reason);

std::uint64_t to_id(std::string_view text);

template <class Sorted>
std::vector<semp::Key> names_in(const Sorted& sorted, const semp::Range& range) {
  return semp::keys_in(sorted, range, range.from.empty() ? std::string() : range.from.front(), [](const auto& entry) {
    if constexpr (requires { entry.first; }) {
      return semp::Key{entry.first};
    } else {
      return semp::Key{entry};
    }
  });
}

// For a map whose keys are ids.
template <class ById>
std::vector<semp::Key> ids_in_map(const ById& objects, const semp::Range& range) {
  using Id = ById::key_type;
  const auto after = [&] {
    return static_cast<Id>(std::min<std::uint64_t>(to_id(range.from.front()), std::numeric_limits<Id>::max()));
  };
  std::vector<semp::Key> keys;
  for (auto next = range.from.empty() ? objects.begin() : objects.upper_bound(after());
       next != objects.end() && keys.size() < range.limit; ++next) {
    keys.push_back({std::to_string(next->first)});
  }
  return keys;
}

// For short lists, in any order.
std::vector<semp::Key> ids_in(std::vector<std::uint64_t> ids, const semp::Range& range);

// The name under which each VPN's own client appears. The router has no such object.
inline constexpr std::string_view internal_client = "#client";

const router::Message* find_logged(const router::ReplayLog& log, router::MessageId id);
// What the session's flows have been sent and have not committed, and from where.
std::map<router::MessageId, const router::Endpoint*> consumed_in(const router::TransactedSession& session);
// For an object that refers to the endpoint.
semp::Json describe_endpoint(const router::Endpoint& endpoint);

semp::Json describe_flow(const Place& at, const router::Flow& flow);

// What a client, a VPN and the broker report alike. The figures are added to those already there.
void add_traffic(semp::Json& figures, const router::TrafficStats& stats, router::Instant now);
void add_discards(semp::Json& figures, const router::PublishStats& discards);
void add_bind_counts(semp::Json& figures, const router::BindStats& stats);

}  // namespace smfsim::services
