#pragma once

#include <array>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "protocol/topic/topic.hpp"
#include "sim/router/config/door.hpp"
#include "sim/router/core/meter.hpp"

// What an administrator can set and the router obeys. The defaults are those of an object made over SEMP.
namespace smfsim::router {

inline constexpr std::uint64_t max_quota_mb = 6'000'000;

enum class Resource : std::uint8_t {
  connections,
  subscriptions,
  egress_flows,
  ingress_flows,
  endpoints,
  transacted_sessions,
  transactions
};
inline constexpr std::size_t resource_count = 7;

template <class T>
struct PerResource {
  T connections, subscriptions, egress_flows, ingress_flows, endpoints, transacted_sessions, transactions;

  T& operator[](Resource resource) { return this->*member(resource); }
  const T& operator[](Resource resource) const { return this->*member(resource); }
  friend bool operator==(const PerResource&, const PerResource&) = default;

  static constexpr T PerResource::* member(Resource resource) {
    constexpr std::array members{&PerResource::connections,  &PerResource::subscriptions,
                                 &PerResource::egress_flows, &PerResource::ingress_flows,
                                 &PerResource::endpoints,    &PerResource::transacted_sessions,
                                 &PerResource::transactions};
    return members[static_cast<std::size_t>(resource)];
  }
};

// Limits that follow the scaling tier, which is named by its connections.
PerResource<Limit> broker_limits(std::uint64_t scale);
PerResource<Limit> vpn_limits(std::uint64_t scale);
PerResource<Limit> profile_limits(std::uint64_t scale);

struct BrokerSettings {
  bool guaranteed_messaging_enabled = true;
  Limit spool_mb{.max = 1500};
  Limit queue_messages{.max = 100'000'000};  // A message counts once for each endpoint that holds it.
  PerResource<Limit> limits;
  bool subscription_exceptions_enabled = true;
  bool replace_duplicate_clients = true;  // The newcomer wins [guess].
  PerDoor<DoorSettings> doors;            // Only `enabled` applies.
  std::string management_vpn;
  bool publish_system_events = false;
  std::string system_event_tag;
  // What 10.26 reports is unknown. This is the version of 10.25.11, and tools read it as a decimal number.
  std::string semp_version = "2.49";
  std::string server_certificate, server_certificate_password;
};

enum class BasicAuthentication : std::uint8_t { internal, ldap, radius, none };

enum class SubscriptionEvents : std::uint8_t { off, v1, v1_not_on_disconnect, v2, v2_not_on_disconnect };

struct EventPublishing {
  bool client = false;
  bool vpn = false;
  SubscriptionEvents subscriptions = SubscriptionEvents::off;
  bool under_log = true;   // On topics that start with #LOG/.
  bool under_sys = false;  // With $SYS/LOG/.
};

struct VpnSettings {
  bool enabled = false;
  std::string alias;  // While this VPN is disabled, logins go there.
  bool basic_enabled = true;
  BasicAuthentication basic_type = BasicAuthentication::radius;
  bool client_certificates_enabled = false;
  bool certificate_allows_given_username = false;
  bool certificate_date_checked = true;
  bool certificate_rules_enabled = false;
  std::string certificate_username_source = "common-name";
  bool oauth_enabled = false;
  PerDoor<DoorSettings> doors;
  bool is_gateway = false;                 // HTTP requests and responses pass through whole.
  std::int64_t retain_max_memory_mb = -1;  // -1: no limit of its own.
  bool allow_tls_downgrade = false;
  bool jndi_enabled = false;
  bool semp_over_bus_enabled = true;
  bool semp_over_bus_show_enabled = false;
  bool allow_dmq_eligible_override = true;
  Limit spool_mb;
  PerResource<Limit> limits;
  EventPublishing events;
  std::string log_tag;
  std::uint64_t large_message_kb = 1024;
  Threshold ingress_rate{4'000'000, 3'000'000, false};
  Threshold egress_rate{4'000'000, 3'000'000, false};
};

enum class AccessType : std::uint8_t { exclusive, non_exclusive };
enum class Permission : std::uint8_t { no_access, read_only, consume, modify_topic, remove };
enum class RejectToSender : std::uint8_t { never, when_enabled, always };
enum class EndpointKind : std::uint8_t { queue, topic_endpoint };

// How long a flow is paused after its transaction is rolled back.
struct RedeliveryDelay {
  bool enabled = false;
  std::uint64_t initial_ms = 1000;
  std::uint64_t max_ms = 64'000;
  std::uint64_t multiplier_percent = 200;
  friend bool operator==(const RedeliveryDelay&, const RedeliveryDelay&) = default;
};

struct EndpointSettings {
  bool ingress_enabled = false;
  bool egress_enabled = false;
  AccessType access = AccessType::exclusive;
  std::string owner;
  Permission permission = Permission::no_access;
  Limit spool_mb{.max = 5000, .threshold = {25, 18}};  // 0: a last-value queue.
  Limit binds{.max = 1000};
  std::uint64_t max_message_bytes = 10'000'000;
  std::uint64_t max_unacked_per_flow = 10'000;
  RejectToSender reject_to_sender = RejectToSender::when_enabled;
  bool respect_ttl = false;
  std::uint64_t max_ttl_s = 0;
  bool redelivery_enabled = true;
  std::uint64_t max_redeliveries = 0;  // 0: without end.
  RedeliveryDelay redelivery_delay;
  std::string dead_message_queue = "#DEAD_MSG_QUEUE";
  bool respect_dmq_eligible = false;
  bool respect_priority = false;
  bool reject_low_priority = false;
  Limit low_priority_messages;
  std::uint64_t delivery_delay_s = 0;
  bool delivery_count_enabled = false;
  std::uint64_t partition_count = 0;
  std::uint64_t rebalance_delay_s = 5;
  std::uint64_t max_handoff_s = 3;
  friend bool operator==(const EndpointSettings&, const EndpointSettings&) = default;
};

EndpointSettings default_settings(EndpointKind kind);

struct TemplateSettings {
  EndpointSettings endpoint;
  std::string name_filter;
  bool force_non_durable = false;
};

enum class CreatableEndpoints : std::uint8_t { all, durable, non_durable };

struct EgressQueueSettings {
  std::uint64_t max_depth = 20'000;  // In work units.
  std::uint64_t min_burst = 4;       // This many messages always fit.
};

struct ProfileSettings {
  bool allow_guaranteed_send = false;
  bool allow_guaranteed_receive = false;
  bool allow_endpoint_create = false;
  CreatableEndpoints creatable_endpoints = CreatableEndpoints::all;
  bool allow_transactions = false;
  bool allow_shared_subscriptions = false;
  bool allow_bridges = false;
  bool compression_enabled = true;
  bool allow_tls_downgrade = true;
  bool reject_on_no_match = false;
  std::string queue_template;
  std::string topic_endpoint_template;
  bool eliding_enabled = false;
  std::uint64_t eliding_delay_ms = 0;
  std::uint64_t eliding_max_topics = 256;
  std::uint64_t max_messages_per_transaction = 256;
  std::uint64_t max_links = 146'625;  // See Multiplexing.
  bool min_keep_alive_enabled = false;
  std::uint64_t min_keep_alive_timeout_s = 30;
  std::array<EgressQueueSettings, 3> direct_queues;  // By class of service.
  PerResource<Limit> limits;  // Connections and endpoints count for each username; the rest for each client.
  Threshold provisioned_spool_threshold{25, 18};
};

// As a username's password, it matches every other.
inline constexpr std::string_view any_password = "<any password>";

struct UsernameSettings {
  bool enabled = false;
  std::string password;
  std::string profile = "default";
  std::string acl_profile = "default";
  bool permission_override = false;
  bool subscription_manager = false;
};

struct AuthorizationGroup {
  std::string name;
  bool enabled = false;
  std::string profile = "default";
  std::string acl_profile = "default";
};

struct AclSettings {
  bool allow_connect = false;
  bool allow_publish = false;
  bool allow_subscribe = false;
  bool allow_share_name = true;
};

struct AclException {
  topic::Syntax syntax{};
  std::string text;
  friend auto operator<=>(const AclException&, const AclException&) = default;
};

struct ReplayLogSettings {
  bool ingress_enabled = false;
  bool egress_enabled = false;
  std::uint64_t max_spool_mb = 0;
  bool topic_filter_enabled = false;
};

}  // namespace smfsim::router
