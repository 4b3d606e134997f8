#include "sim/services/semp/fields.hpp"

#include <algorithm>

#include "sim/services/doors.hpp"

namespace smfsim::services {

using router::EndpointKind;

void Fields::operator()(std::string_view name, bool& member) const {
  if (in_ != nullptr) member = in_->at(name);
  if (out_ != nullptr) (*out_)[name] = member;
}

void Fields::operator()(std::string_view name, std::uint64_t& member) const {
  if (in_ != nullptr) member = in_->at(name);
  if (out_ != nullptr) (*out_)[name] = member;
}

void Fields::operator()(std::string_view name, std::int64_t& member) const {
  if (in_ != nullptr) member = in_->at(name);
  if (out_ != nullptr) (*out_)[name] = member;
}

void Fields::operator()(std::string_view name, std::string& member) const {
  if (in_ != nullptr) member = in_->at(name);
  if (out_ != nullptr) (*out_)[name] = member;
}

void Fields::operator()(std::string_view name, router::Threshold& member) const {
  const Fields inner = in_ != nullptr ? taken_from(in_->at(name)) : shown_in((*out_)[name]);
  if (in_ != nullptr) member.is_percent = inner.in_->contains("setPercent");
  inner(member.is_percent ? "setPercent" : "setValue", member.set);
  inner(member.is_percent ? "clearPercent" : "clearValue", member.clear);
}

void Fields::operator()(std::string_view maximum, std::string_view threshold, router::Limit& member) const {
  (*this)(maximum, member.max);
  (*this)(threshold, member.threshold);
}

std::size_t Fields::choose(std::string_view name, std::size_t index,
                           std::initializer_list<std::string_view> words) const {
  std::string word(words.begin()[index]);
  (*this)(name, word);
  return static_cast<std::size_t>(std::ranges::find(words, word) - words.begin()) % words.size();
}

namespace {

// The limits that a VPN and a client profile name alike.
void pair_up_limits(const Fields& field, router::PerResource<router::Limit>& limits) {
  field("maxSubscriptionCount", "eventSubscriptionCountThreshold", limits.subscriptions);
  field("maxEgressFlowCount", "eventEgressFlowCountThreshold", limits.egress_flows);
  field("maxIngressFlowCount", "eventIngressFlowCountThreshold", limits.ingress_flows);
  field("maxTransactedSessionCount", "eventTransactedSessionCountThreshold", limits.transacted_sessions);
  field("maxTransactionCount", "eventTransactionCountThreshold", limits.transactions);
}

// What endpoints and their templates name alike.
void pair_up_endpoint(const Fields& field, router::EndpointSettings& settings, EndpointKind kind) {
  field("accessType", settings.access, {"exclusive", "non-exclusive"});
  field("permission", settings.permission, {"no-access", "read-only", "consume", "modify-topic", "delete"});
  field("maxBindCount", "eventBindCountThreshold", settings.binds);
  field("maxMsgSize", settings.max_message_bytes);
  field("maxDeliveredUnackedMsgsPerFlow", settings.max_unacked_per_flow);
  field("rejectMsgToSenderOnDiscardBehavior", settings.reject_to_sender,
        {"never", kind == EndpointKind::queue ? "when-queue-enabled" : "when-topic-endpoint-enabled", "always"});
  field("respectTtlEnabled", settings.respect_ttl);
  field("maxTtl", settings.max_ttl_s);
  field("redeliveryEnabled", settings.redelivery_enabled);
  field("maxRedeliveryCount", settings.max_redeliveries);
  field("redeliveryDelayEnabled", settings.redelivery_delay.enabled);
  field("redeliveryDelayInitialInterval", settings.redelivery_delay.initial_ms);
  field("redeliveryDelayMaxInterval", settings.redelivery_delay.max_ms);
  field("redeliveryDelayMultiplier", settings.redelivery_delay.multiplier_percent);
  field("deadMsgQueue", settings.dead_message_queue);
  field("respectDmqEligibleEnabled", settings.respect_dmq_eligible);
  field("respectMsgPriorityEnabled", settings.respect_priority);
  field("rejectLowPriorityMsgEnabled", settings.reject_low_priority);
  field("rejectLowPriorityMsgLimit", "eventRejectLowPriorityMsgLimitThreshold", settings.low_priority_messages);
  field("deliveryDelay", settings.delivery_delay_s);
}

}  // namespace

void pair_up(const Fields& field, router::BrokerSettings& settings) {
  auto& limits = settings.limits;
  field("guaranteedMsgingEnabled", settings.guaranteed_messaging_enabled);
  field("guaranteedMsgingMaxMsgSpoolUsage", "guaranteedMsgingEventMsgSpoolUsageThreshold", settings.spool_mb);
  field("guaranteedMsgingEventEgressFlowCountThreshold", limits.egress_flows.threshold);
  field("guaranteedMsgingEventIngressFlowCountThreshold", limits.ingress_flows.threshold);
  field("guaranteedMsgingEventEndpointCountThreshold", limits.endpoints.threshold);
  field("guaranteedMsgingEventTransactedSessionCountThreshold", limits.transacted_sessions.threshold);
  field("guaranteedMsgingEventTransactionCountThreshold", limits.transactions.threshold);
  field("guaranteedMsgingEventMsgCountThreshold", settings.queue_messages.threshold);
  for (const Door& door : doors()) {
    const std::string_view attribute = facts_of(door.protocol).broker_attribute;
    if (!attribute.empty()) field(attribute, settings.doors[door.switch_id].enabled);
  }
  field("serviceRestOutgoingEnabled", settings.doors[delivery_point_door().switch_id].enabled);
  field("tlsServerCertContent", settings.server_certificate);
  field("tlsServerCertPassword", settings.server_certificate_password);
  field("serviceEventConnectionCountThreshold", limits.connections.threshold);
}

void pair_up_system(const Fields& field, router::BrokerSettings& settings) {
  field("managementMsgVpn", settings.management_vpn);
  constexpr std::uint64_t million = 1'000'000;
  std::string millions = std::to_string(settings.queue_messages.max / million);
  field("maxQueueMessageCount", millions);
  settings.queue_messages.max = std::stoull(millions) * million;
  field("subscriptionExceptionsEnabled", settings.subscription_exceptions_enabled);
}

void pair_up_simulator(const Fields& field, router::BrokerSettings& settings) {
  field("publishSystemEvents", settings.publish_system_events);
  field("systemEventTag", settings.system_event_tag);
  field("replaceDuplicateClients", settings.replace_duplicate_clients);
  field("sempVersion", settings.semp_version);
}

void pair_up(const Fields& field, router::VpnSettings& settings) {
  field("enabled", settings.enabled);
  field("alias", settings.alias);
  field("authenticationBasicEnabled", settings.basic_enabled);
  // The two ldap-after-internal types act as internal, since there is no LDAP server to go on to.
  field("authenticationBasicType", settings.basic_type, {"internal", "ldap", "radius", "none"});
  field("authenticationClientCertEnabled", settings.client_certificates_enabled);
  field("authenticationClientCertAllowApiProvidedUsernameEnabled", settings.certificate_allows_given_username);
  field("authenticationClientCertValidateDateEnabled", settings.certificate_date_checked);
  for (const Door& door : doors()) {
    const std::string service(door.vpn_attribute);
    if (!service.empty()) field(service + "Enabled", settings.doors[door.switch_id].enabled);
    if (door.belongs_to_vpn()) field(service + "ListenPort", settings.doors[door.switch_id].port);
    if (const std::string_view request = certificate_request_attribute(door); !request.empty()) {
      field(request, settings.doors[door.switch_id].certificate_request,
            {"when-enabled-in-message-vpn", "always", "never"});
    }
  }
  field("authenticationClientCertCertificateMatchingRulesEnabled", settings.certificate_rules_enabled);
  field("authenticationClientCertUsernameSource", settings.certificate_username_source);
  field("authenticationOauthEnabled", settings.oauth_enabled);
  field("serviceRestMode", settings.is_gateway, {"messaging", "gateway"});
  field("mqttRetainMaxMemory", settings.retain_max_memory_mb);
  field("tlsAllowDowngradeToPlainTextEnabled", settings.allow_tls_downgrade);
  field("jndiEnabled", settings.jndi_enabled);
  field("sempOverMsgBusEnabled", settings.semp_over_bus_enabled);
  field("sempOverMsgBusShowEnabled", settings.semp_over_bus_show_enabled);
  field("allowDmqEligibleEndpointOverrideEnabled", settings.allow_dmq_eligible_override);
  field("maxMsgSpoolUsage", "eventMsgSpoolUsageThreshold", settings.spool_mb);
  field("maxConnectionCount", "eventConnectionCountThreshold", settings.limits.connections);
  field("maxEndpointCount", "eventEndpointCountThreshold", settings.limits.endpoints);
  pair_up_limits(field, settings.limits);
  field("eventPublishClientEnabled", settings.events.client);
  field("eventPublishMsgVpnEnabled", settings.events.vpn);
  field("eventPublishSubscriptionMode", settings.events.subscriptions,
        {"off", "on-with-format-v1", "on-with-no-unsubscribe-events-on-disconnect-format-v1", "on-with-format-v2",
         "on-with-no-unsubscribe-events-on-disconnect-format-v2"});
  field("eventPublishTopicFormatSmfEnabled", settings.events.under_log);
  field("eventPublishTopicFormatMqttEnabled", settings.events.under_sys);
  field("eventLogTag", settings.log_tag);
  field("eventLargeMsgThreshold", settings.large_message_kb);
  field("eventIngressMsgRateThreshold", settings.ingress_rate);
  field("eventEgressMsgRateThreshold", settings.egress_rate);
}

void pair_up(const Fields& field, router::EndpointSettings& settings, EndpointKind kind) {
  pair_up_endpoint(field, settings, kind);
  field("ingressEnabled", settings.ingress_enabled);
  field("egressEnabled", settings.egress_enabled);
  field("owner", settings.owner);
  field("deliveryCountEnabled", settings.delivery_count_enabled);
  if (kind == EndpointKind::topic_endpoint)
    return field("maxSpoolUsage", "eventSpoolUsageThreshold", settings.spool_mb);
  field("maxMsgSpoolUsage", "eventMsgSpoolUsageThreshold", settings.spool_mb);
  field("partitionCount", settings.partition_count);
  field("partitionRebalanceDelay", settings.rebalance_delay_s);
  field("partitionRebalanceMaxHandoffTime", settings.max_handoff_s);
}

void pair_up(const Fields& field, router::TemplateSettings& settings, EndpointKind kind) {
  pair_up_endpoint(field, settings.endpoint, kind);
  field("maxMsgSpoolUsage", "eventMsgSpoolUsageThreshold", settings.endpoint.spool_mb);
  field(kind == EndpointKind::queue ? "queueNameFilter" : "topicEndpointNameFilter", settings.name_filter);
  if (kind == EndpointKind::queue) field("durabilityOverride", settings.force_non_durable, {"none", "non-durable"});
}

void pair_up(const Fields& field, router::ProfileSettings& settings) {
  field("allowGuaranteedMsgSendEnabled", settings.allow_guaranteed_send);
  field("allowGuaranteedMsgReceiveEnabled", settings.allow_guaranteed_receive);
  field("allowGuaranteedEndpointCreateEnabled", settings.allow_endpoint_create);
  field("allowGuaranteedEndpointCreateDurability", settings.creatable_endpoints, {"all", "durable", "non-durable"});
  field("allowTransactedSessionsEnabled", settings.allow_transactions);
  field("allowSharedSubscriptionsEnabled", settings.allow_shared_subscriptions);
  field("allowBridgeConnectionsEnabled", settings.allow_bridges);
  field("compressionEnabled", settings.compression_enabled);
  field("tlsAllowDowngradeToPlainTextEnabled", settings.allow_tls_downgrade);
  field("rejectMsgToSenderOnNoSubscriptionMatchEnabled", settings.reject_on_no_match);
  field("apiQueueManagementCopyFromOnCreateTemplateName", settings.queue_template);
  field("apiTopicEndpointManagementCopyFromOnCreateTemplateName", settings.topic_endpoint_template);
  field("elidingEnabled", settings.eliding_enabled);
  field("elidingDelay", settings.eliding_delay_ms);
  field("elidingMaxTopicCount", settings.eliding_max_topics);
  field("maxMsgsPerTransaction", settings.max_messages_per_transaction);
  field("maxAmqpLinkCount", settings.max_links);
  field("serviceSmfMinKeepaliveEnabled", settings.min_keep_alive_enabled);
  field("serviceMinKeepaliveTimeout", settings.min_keep_alive_timeout_s);
  field("queueDirect1MaxDepth", settings.direct_queues[0].max_depth);
  field("queueDirect1MinMsgBurst", settings.direct_queues[0].min_burst);
  field("queueDirect2MaxDepth", settings.direct_queues[1].max_depth);
  field("queueDirect2MinMsgBurst", settings.direct_queues[1].min_burst);
  field("queueDirect3MaxDepth", settings.direct_queues[2].max_depth);
  field("queueDirect3MinMsgBurst", settings.direct_queues[2].min_burst);
  field("maxConnectionCountPerClientUsername", "eventConnectionCountPerClientUsernameThreshold",
        settings.limits.connections);
  field("maxEndpointCountPerClientUsername", "eventEndpointCountPerClientUsernameThreshold", settings.limits.endpoints);
  pair_up_limits(field, settings.limits);
  field("eventClientProvisionedEndpointSpoolUsageThreshold", settings.provisioned_spool_threshold);
}

void pair_up(const Fields& field, router::UsernameSettings& settings) {
  field("enabled", settings.enabled);
  field("password", settings.password);
  field("clientProfileName", settings.profile);
  field("aclProfileName", settings.acl_profile);
  field("guaranteedEndpointPermissionOverrideEnabled", settings.permission_override);
  field("subscriptionManagerEnabled", settings.subscription_manager);
}

void pair_up(const Fields& field, router::AclSettings& settings) {
  field("clientConnectDefaultAction", settings.allow_connect, {"disallow", "allow"});
  field("publishTopicDefaultAction", settings.allow_publish, {"disallow", "allow"});
  field("subscribeTopicDefaultAction", settings.allow_subscribe, {"disallow", "allow"});
  field("subscribeShareNameDefaultAction", settings.allow_share_name, {"disallow", "allow"});
}

void pair_up(const Fields& field, router::ReplayLogSettings& settings) {
  field("ingressEnabled", settings.ingress_enabled);
  field("egressEnabled", settings.egress_enabled);
  field("maxSpoolUsage", settings.max_spool_mb);
  field("topicFilterEnabled", settings.topic_filter_enabled);
}

void pair_up_session_queue(const Fields& field, router::EndpointSettings& settings) {
  field("queueDeadMsgQueue", settings.dead_message_queue);
  field("queueMaxBindCount", "queueEventBindCountThreshold", settings.binds);
  field("queueMaxDeliveredUnackedMsgsPerFlow", settings.max_unacked_per_flow);
  field("queueMaxMsgSize", settings.max_message_bytes);
  field("queueMaxMsgSpoolUsage", "queueEventMsgSpoolUsageThreshold", settings.spool_mb);
  field("queueMaxRedeliveryCount", settings.max_redeliveries);
  field("queueMaxTtl", settings.max_ttl_s);
  field("queueRejectLowPriorityMsgEnabled", settings.reject_low_priority);
  field("queueRejectLowPriorityMsgLimit", "queueEventRejectLowPriorityMsgLimitThreshold",
        settings.low_priority_messages);
  field("queueRejectMsgToSenderOnDiscardBehavior", settings.reject_to_sender,
        {"never", "when-queue-enabled", "always"});
  field("queueRespectDmqEligibleEnabled", settings.respect_dmq_eligible);
  field("queueRespectTtlEnabled", settings.respect_ttl);
}

void pair_up(const Fields& field, RetainCacheSettings& settings) {
  field("enabled", settings.enabled);
  field("msgLifetime", settings.lifetime_s);
}

void pair_up(const Fields& field, RestConsumerSettings& settings) {
  field("enabled", settings.enabled);
  field("remoteHost", settings.host);
  field("remotePort", settings.port);
  field("tlsEnabled", settings.tls);
  field("httpMethod", settings.uses_put, {"post", "put"});
  field("outgoingConnectionCount", settings.connections);
  field("maxPostWaitTime", settings.max_wait_s);
  field("retryDelay", settings.retry_delay_s);
  field("rejectedStatusCodeList", settings.rejected_statuses);
  field("authenticationScheme", settings.scheme,
        {"none", "http-basic", "client-certificate", "http-header", "oauth-client", "oauth-jwt", "transparent", "aws"});
  field("authenticationHttpBasicUsername", settings.username);
  field("authenticationHttpBasicPassword", settings.password);
  field("authenticationHttpHeaderName", settings.header_name);
  field("authenticationHttpHeaderValue", settings.header_value);
  field("authenticationClientCertContent", settings.certificate);
}

void pair_up(const Fields& field, QueueBindingSettings& settings) {
  field("postRequestTarget", settings.target);
  field("requestTargetEvaluation", settings.evaluates_target, {"none", "substitution-expressions"});
}

void pair_up(const Fields& field, RequestHeaderSettings& settings) { field("headerValue", settings.value); }

}  // namespace smfsim::services
