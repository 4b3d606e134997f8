#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "sim/router/routing/recent_routes.hpp"
#include "sim/router/routing/topic_set.hpp"
#include "sim/router/spool/endpoint.hpp"
#include "sim/router/state/client.hpp"
#include "sim/router/state/client_index.hpp"

namespace smfsim::router {

class Router;

// One list of an ACL profile, ready for use.
struct AclList {
  bool allowed_by_default = true;
  std::vector<topic::Filter> plain, with_variables;
  TopicSet plain_topics;
};

struct CompiledAcl {
  AclList publish, subscribe, share_name;
};

// Leads from an endpoint's name to the templates whose filters match it.
struct TemplateFilters {
  struct Entry : Subscriber {
    const TemplateSettings* settings = nullptr;
  };

  std::deque<Entry> entries;
  SubscriptionTrie trie;
};

struct ReplayLog {
  std::deque<MessagePtr> messages;
  std::uint64_t bytes = 0;
  Instant complete_since;          // Its creation, or the oldest message left by trimming.
  std::optional<TopicSet> topics;  // Of its filters, made when first needed.
};

struct ShareGroup : Subscriber {
  RouteId route = 0;
  std::map<std::uint64_t, Client*> members;  // In the order that they joined.
  std::uint64_t members_joined = 0;
  std::uint64_t last_served = 0;
};

// Stands in for a service. `answer` runs after the step that brought the request.
struct Responder : Subscriber {
  std::uint32_t id = 0;
  Label label;
  std::function<void(Vpn&, const Message& request)> answer;
};

// Where a VPN's messages can go.
struct Routes {
  SubscriptionTrie subscriptions, responder_topics;
  RecentRoutes recent{subscriptions};
  ByName<ShareGroup> share_groups;
  std::list<Responder> responders;
};

struct VpnMeters {
  PerResource<Meter> usage;
  ByName<PerResource<Meter>> usage_by_username;
  Meter spool_bytes, ingress_rate, egress_rate;
  Timer rate_timer;
  std::uint64_t spooled_messages = 0;
};

class Vpn final : public EndpointHost {
 public:
  Vpn(Router& owner, std::uint32_t vpn_id, std::string vpn_name, VpnConfig config);

  Router& router;
  const std::uint32_t id;
  const std::string name;
  const Label label;

  // Only an Administrator changes these.
  [[nodiscard]] const VpnConfig& config() const { return config_; }
  [[nodiscard]] const VpnSettings& settings() const { return config_.settings; }
  // Whether the broker and the VPN both have that door's service on.
  [[nodiscard]] bool serves(SwitchId door) const;

  ByName<Endpoint> queues, topic_endpoints;
  std::map<std::uint32_t, Endpoint*> partitioned_queues;  // By id: a page of partitions need not walk every queue.
  std::array<std::size_t, 2> temporary_endpoints{};       // How many, by kind.
  ByName<std::unique_ptr<Client>> clients;
  ClientIndex clients_by_object;  // Under the names of their username and profiles.
  ClientIndex clients_by_given_id;
  ByName<Publisher> publishers;
  ByName<TransactedSession> sessions;
  ByName<Branch> branches;
  std::optional<ReplayLog> replay_log;
  ByName<CompiledAcl> compiled_acls;
  std::array<std::optional<TemplateFilters>, 2> template_filters;  // By kind, made when first needed.
  Routes routes;
  VpnMeters meters;
  VpnStats stats;

  ByName<Endpoint>& endpoints(EndpointKind kind) { return kind == EndpointKind::queue ? queues : topic_endpoints; }

  // These keep `clients` and its indexes. The second destroys the client.
  void add_client(std::unique_ptr<Client> client);
  void remove_client(const Client& client);

  // A refusal if the broker's spool or the VPN's is full. Raises the event.
  std::optional<Reason> check_spool();
  // Looks again at the spool thresholds of the VPN and the broker.
  void watch_spool();

  bool is_filled_by_fault(std::string_view queue) override;

 private:
  friend class Administrator;

  void raise_event(event::Id event, const Endpoint& endpoint, const Consumer* consumer, event::Fields fields) override;
  void count_stored(const Message& message) override;
  void count_removed(const Message& message) override;
  Endpoint* find_queue(std::string_view queue) override { return find_in(queues, queue); }
  [[nodiscard]] bool needs_dmq_flag() const override;
  MessageId take_message_id() override;

  VpnConfig config_;
};

inline Vpn& vpn_of(const Endpoint& endpoint) { return static_cast<Vpn&>(endpoint.host); }

}  // namespace smfsim::router
