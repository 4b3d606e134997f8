#include "semp/described_rules.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <nlohmann/json.hpp>
#include <set>
#include <span>

#include "semp/forms.hpp"
#include "semp/objects.hpp"

namespace smfsim::semp {
namespace {

// An object as it is about to be, seen by one rule.
struct Proposal {
  Store& store;
  const Path& object;
  const Json& next;
  std::string_view attribute;
  std::string_view other;

  std::string text_of(std::string_view name) const { return next.value(std::string(name), ""); }
  Status invalid(std::string_view why) const {
    return why.empty() ? Status() : problem(Code::invalid_parameter, attribute, why);
  }
  Status not_allowed(std::string_view why) const {
    return problem(Code::not_allowed, attribute, fmt::format("Not Allowed: {}", why));
  }
  Status require_in_vpn(std::string_view collection) const {
    if (text_of(attribute).empty()) return {};
    const Path vpn = Path::broker(Api::config).child("msgVpns", {object.name(0)});
    return require_object(store, vpn.child(collection, {text_of(attribute)}));
  }
};

template <std::string (*Form)(std::string_view)>
Status has_form(const Proposal& at) {
  return at.invalid(Form(at.text_of(at.attribute)));
}

Status senders_hear_of_discards(const Proposal& at) {
  if (at.next.at(at.attribute) != true || at.text_of(at.other) != "never") return {};
  return at.not_allowed(fmt::format("{} must not be never", at.other));
}

Status lifetime_is_long_enough(const Proposal& at) {
  const auto seconds = at.next.at(at.attribute).get<std::int64_t>();
  return at.invalid(seconds == 0 || seconds >= 3 ? "" : "value must be 0, or at least 3");
}

Status target_can_be_evaluated(const Proposal& at) {
  return at.text_of(at.other) == "none" ? Status() : has_form<forms::substitutions>(at);
}

// A VPN may be its own alias [vendor test].
Status aliases_make_no_circle(const Proposal& at) {
  if (at.text_of("alias") == at.object.name()) return {};
  std::set<std::string> passed;
  for (auto name = at.text_of("alias"); !name.empty() && passed.insert(name).second;) {
    if (name == at.object.name()) return at.not_allowed("the aliases would form a circle");
    const Json vpn = at.store.read(at.object.with_key({name}));
    name = vpn.is_null() ? "" : vpn.value("alias", "");
  }
  return {};
}

Status both_or_neither_is_empty(const Proposal& at) {
  if (at.text_of(at.attribute).empty() == at.text_of(at.other).empty()) return {};
  return at.invalid(fmt::format("value must be empty if and only if {} is", at.other));
}

Status exactly_one_is_given(const Proposal& at) {
  if (at.text_of(at.attribute).empty() != at.text_of(at.other).empty()) return {};
  return at.invalid(fmt::format("either this or {} must be given, and not both", at.other));
}

Status days_are_not_the_whole_week(const Proposal& at) {
  if (at.text_of(at.attribute) == "Sun,Mon,Tue,Wed,Thu,Fri,Sat") return at.invalid("value must be daily");
  return has_form<forms::day_list>(at);
}

Status interface_goes_with_an_address(const Proposal& at) {
  if (at.text_of(at.attribute).empty() || !at.text_of(at.other).starts_with("v:")) return {};
  return at.invalid(fmt::format("value must be empty when {} names a virtual router", at.other));
}

Status enabled_service_has_a_port(const Proposal& at) {
  if (at.next.at(at.other) != true || at.next.at(at.attribute) != 0) return {};
  return at.not_allowed("it must be set before the service is enabled");
}

struct DescribedRule {
  std::string_view routes;  // Separated by spaces. The broker's is empty.
  std::string_view attribute;
  Status (*check)(const Proposal&);
  std::string_view other;  // A second attribute that the rule reads.
};

constexpr auto described_rules = std::to_array<DescribedRule>({
    {"msgVpns/queues msgVpns/queueTemplates msgVpns/topicEndpoints msgVpns/topicEndpointTemplates",
     "rejectLowPriorityMsgEnabled", senders_hear_of_discards, "rejectMsgToSenderOnDiscardBehavior"},
    {"msgVpns/mqttSessions", "queueRejectLowPriorityMsgEnabled", senders_hear_of_discards,
     "queueRejectMsgToSenderOnDiscardBehavior"},
    {"msgVpns/queueTemplates", "queueNameFilter", has_form<forms::name_filter>},
    {"msgVpns/topicEndpointTemplates", "topicEndpointNameFilter", has_form<forms::name_filter>},
    {"msgVpns/mqttRetainCaches", "msgLifetime", lifetime_is_long_enough},
    {"msgVpns", "alias", aliases_make_no_circle},
    {"msgVpns", "serviceAmqpPlainTextListenPort", enabled_service_has_a_port, "serviceAmqpPlainTextEnabled"},
    {"msgVpns", "serviceAmqpTlsListenPort", enabled_service_has_a_port, "serviceAmqpTlsEnabled"},
    {"msgVpns/clientProfiles", "apiQueueManagementCopyFromOnCreateName",
     [](const Proposal& at) { return at.require_in_vpn("queues"); }},
    {"msgVpns/clientProfiles", "apiTopicEndpointManagementCopyFromOnCreateName",
     [](const Proposal& at) { return at.require_in_vpn("topicEndpoints"); }},

    {"msgVpns/restDeliveryPoints/queueBindings", "postRequestTarget", target_can_be_evaluated,
     "requestTargetEvaluation"},
    {"msgVpns/restDeliveryPoints/queueBindings/requestHeaders", "headerName", has_form<forms::added_header_name>},
    {"msgVpns/restDeliveryPoints/queueBindings/requestHeaders", "headerValue", has_form<forms::substitutions>},
    {"msgVpns/restDeliveryPoints/restConsumers/oauthJwtClaims", "oauthJwtClaimName", has_form<forms::added_claim_name>},
    {"msgVpns/restDeliveryPoints/restConsumers/oauthJwtClaims", "oauthJwtClaimValue", has_form<forms::json_value>},
    {"oauthProfiles/clientRequiredClaims", "clientRequiredClaimValue", has_form<forms::json_value>},
    {"oauthProfiles/resourceServerRequiredClaims", "resourceServerRequiredClaimValue", has_form<forms::json_value>},

    {"msgVpns/kafkaReceivers", "groupPartitionSchemeList", has_form<forms::partition_schemes>},
    {"msgVpns/kafkaReceivers/topicBindings", "localKey", has_form<forms::substitutions>},
    {"msgVpns/kafkaReceivers/topicBindings", "localTopic", has_form<forms::substitutions>},
    {"msgVpns/kafkaSenders/queueBindings", "remoteKey", has_form<forms::substitutions>},
    {"msgVpns/bridges/remoteMsgVpns", "remoteMsgVpnInterface", interface_goes_with_an_address, "remoteMsgVpnLocation"},
    {"msgVpns/bridges/remoteMsgVpns", "unidirectionalClientProfile",
     [](const Proposal& at) {
       return at.text_of(at.attribute) == "#client-profile" ? Status() : at.require_in_vpn("clientProfiles");
     }},

    {"dmrClusters/certMatchingRules/conditions msgVpns/certMatchingRules/conditions", "attribute", exactly_one_is_given,
     "expression"},
    {"", "tlsServerCertContent", has_form<forms::key_and_certificates>},
    {"dmrClusters msgVpns/restDeliveryPoints/restConsumers", "authenticationClientCertContent",
     has_form<forms::key_and_certificates>},
    {"msgVpns", "replicationBridgeAuthenticationClientCertContent", has_form<forms::key_and_certificates>},
    {"msgVpns/bridges", "remoteAuthenticationClientCertContent", has_form<forms::key_and_certificates>},

    {"", "guaranteedMsgingDefragmentationScheduleDayList", days_are_not_the_whole_week},
    {"", "guaranteedMsgingDefragmentationScheduleTimeList", has_form<forms::short_time_list>},
    {"certAuthorities clientCertAuthorities", "crlDayList", has_form<forms::day_list>},
    {"certAuthorities", "crlTimeList", has_form<forms::time_list>},
    {"clientCertAuthorities", "crlTimeList", has_form<forms::short_time_list>},
    {"clientCertAuthorities", "crlDayList", both_or_neither_is_empty, "crlTimeList"},
    {"msgVpns/distributedCaches", "scheduledDeleteMsgDayList", has_form<forms::day_list>},
    {"msgVpns/distributedCaches", "scheduledDeleteMsgTimeList", has_form<forms::short_time_list>},
    {"msgVpns/distributedCaches", "scheduledDeleteMsgDayList", both_or_neither_is_empty, "scheduledDeleteMsgTimeList"},
});

std::span<const DescribedRule* const> rules_for(std::string_view route) {
  static const auto by_route = [] {
    std::map<std::string_view, std::vector<const DescribedRule*>> all;
    for (const auto& rule : described_rules) {
      for (const auto each : split(rule.routes, ' ')) all[each].push_back(&rule);
    }
    return all;
  }();
  const auto found = by_route.find(route);
  return found == by_route.end() ? std::span<const DescribedRule* const>() : found->second;
}

std::size_t services_on_port(const Json& object, const Json& port) {
  return std::ranges::count_if(object.get_ref<const Json::object_t&>(), [&](const auto& member) {
    return member.first.ends_with("ListenPort") && member.second == port;
  });
}

// The store compares the ports of VPNs among themselves, which spares reading every VPN for each.
Status port_is_unique(const Proposal& at) {
  const Json& port = at.next.at(at.attribute);
  const Path broker = Path::broker(Api::config);
  const bool of_broker = at.object.keys.empty();
  std::size_t services = services_on_port(at.next, port);
  if (!of_broker) services += services_on_port(read_object(at.store, broker), port);
  if (of_broker) {
    for (auto& key : at.store.keys(broker.child("msgVpns"), {})) {
      services += services_on_port(at.store.read(broker.child("msgVpns", std::move(key))), port);
    }
  }
  return services > 1 ? at.not_allowed(fmt::format("{} is also another service's port", port.dump())) : Status();
}

}  // namespace

bool may_break_described_rules(std::string_view route, const Json& attributes) {
  const auto rules = rules_for(route);
  const auto is_read = [&](const auto& member) {
    const std::string_view name = member.first;
    return name.ends_with("ListenPort") || std::ranges::any_of(rules, [&](const DescribedRule* rule) {
             return rule->attribute == name || rule->other == name;
           });
  };
  return !rules.empty() && std::ranges::any_of(attributes.get_ref<const Json::object_t&>(), is_read);
}

std::vector<Error> broken_described_rules(Store& store, const Path& object, const Json& current, const Json& next) {
  std::vector<Error> broken;
  const auto rules = rules_for(object.route());
  if (rules.empty()) return broken;
  const auto changes = [&](std::string_view name) {
    return next.contains(name) && (!current.contains(name) || current.at(name) != next.at(name));
  };
  const auto note = [&](const Status& status) {
    if (!status) broken.push_back(status.error());
  };
  for (const DescribedRule* rule : rules) {
    if (changes(rule->attribute) || changes(rule->other))
      note(rule->check({store, object, next, rule->attribute, rule->other}));
  }
  for (const auto& [name, value] : next.get_ref<const Json::object_t&>()) {
    if (name.ends_with("ListenPort") && value != 0 && changes(name)) note(port_is_unique({store, object, next, name}));
  }
  return broken;
}

}  // namespace smfsim::semp
