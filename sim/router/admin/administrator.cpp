#include "sim/router/admin/administrator.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "sim/router/access/authentication.hpp"
#include "sim/router/clients/clients.hpp"
#include "sim/router/messaging/branches.hpp"
#include "sim/router/messaging/flows.hpp"
#include "sim/router/messaging/publishers.hpp"
#include "sim/router/messaging/subscriptions.hpp"
#include "sim/router/state/limits.hpp"

namespace smfsim::router {
namespace {

// The settings that reach connected clients. The vendor's tests show it for the first two, although its specification
// denies it; the specification implies it for sharing; the rest, being read at the same moment, are a guess.
void refresh_profile(Client& client) {
  const ClientProfile* current = find_in(client.vpn->config().profiles, client.profile_name);
  if (current == nullptr) return;
  ProfileSettings& profile = client.profile;
  profile.allow_endpoint_create = current->settings.allow_endpoint_create;
  profile.creatable_endpoints = current->settings.creatable_endpoints;
  profile.allow_shared_subscriptions = current->settings.allow_shared_subscriptions;
  profile.queue_template = current->settings.queue_template;
  profile.topic_endpoint_template = current->settings.topic_endpoint_template;
  profile.provisioned_spool_threshold = current->settings.provisioned_spool_threshold;
}

void stop_guaranteed_messaging(Vpn& vpn) {
  for (auto* endpoints : {&vpn.queues, &vpn.topic_endpoints}) {
    for (auto& [name, endpoint] : *endpoints) unbind_all(endpoint, Reason::service_unavailable);
  }
  for (auto& [name, client] : vpn.clients) {
    while (!client->publishers.empty()) {
      Publisher& publisher = *client->publishers.begin()->second;
      client->send(PublisherClosed{publisher.flow_id, Reason::service_unavailable});
      detach_publisher(publisher);
    }
  }
}

EndpointConfig config_of(const Endpoint& endpoint) {
  EndpointConfig config{{endpoint.settings(), endpoint.stored}, endpoint.kind, endpoint.name};
  // A topic endpoint's topic is its consumer's choice.
  if (!endpoint.is_queue()) return config;
  for (const auto& [text, options] : endpoint.subscriptions)
    config.subscriptions.push_back({text, options.is_exception});
  return config;
}

}  // namespace

void Administrator::follow_objects(Vpn& vpn, const std::vector<Client*>& concerned) {
  std::vector<Client*> unwelcome;
  for (Client* client : concerned) {
    client->acl = nullptr;
    is_welcome(*client) ? refresh_profile(*client) : unwelcome.push_back(client);
  }
  for (auto& filters : vpn.template_filters) filters.reset();
  for (Client* client : unwelcome) disconnect(*client, DisconnectReason::forced);
  if (vpn.config_.replay_logs.empty()) return vpn.replay_log.reset();
  if (!vpn.replay_log) vpn.replay_log.emplace().complete_since = router_.now();
  vpn.replay_log->topics.reset();
}

void Administrator::follow_settings(Vpn& vpn, const VpnSettings& before) {
  std::vector<Client*> all;
  all.reserve(vpn.clients.size());
  for (auto& [name, client] : vpn.clients) all.push_back(client.get());
  vpn.compiled_acls.clear();
  follow_objects(vpn, all);
  if (const bool is_up = vpn.settings().enabled; is_up != before.enabled) {
    raise(router_, event::Id::vpn_vpn_state_change, about(vpn), {{"state", is_up ? "Up" : "Down"}});
  }
  for (Observer* observer : router_.observers) observer->on_vpn_changed(vpn, before);
  watch_resources(vpn);
  vpn.watch_spool();
}

void Administrator::configure_broker(const BrokerSettings& settings) {
  const bool has_spool = settings.guaranteed_messaging_enabled;
  if (std::exchange(router_.config_.settings, settings).guaranteed_messaging_enabled != has_spool) {
    const auto state = [](bool up) { return up ? "AD-Active" : "AD-Disabled"; };
    raise(router_, event::Id::system_ad_msg_spool_chg, {},
          {{"virtualRouter", "Primary"}, {"oldState", state(!has_spool)}, {"newState", state(has_spool)}});
  }
  for (auto& [name, vpn] : router_.vpns) {
    follow_settings(vpn, vpn.settings());
    if (!has_spool) stop_guaranteed_messaging(vpn);
  }
}

// The rules are documented; their wordings are guesses.
Result<> Administrator::claim_ports(const Vpn* vpn, const VpnSettings& settings, PortInUse if_in_use) {
  for (const OwnPort& port : router_.options.own_ports) {
    const DoorSettings& door = settings.doors[port.switch_id];
    const std::uint64_t number = door.port;
    const auto refuse = [&](std::string_view why) {
      return Refusal(Reason::port_unusable, fmt::format("{}ListenPort {}", port.name, why));
    };
    if (number == 0 && door.enabled) return refuse("must be set before the service is enabled.");
    if (number == 0) continue;
    if (std::ranges::count(settings.doors, number, &DoorSettings::port) > 1) {
      return refuse(fmt::format("{} is also another service's port.", number));
    }
    if (vpn != nullptr && vpn->settings().doors[port.switch_id].port == number) continue;
    for (auto& [name, other] : router_.vpns) {
      auto* held = std::ranges::find(other.config_.settings.doors, number, &DoorSettings::port);
      if (&other == vpn || held == other.settings().doors.end()) continue;
      if (if_in_use == PortInUse::refuse) return refuse(fmt::format("{} is in use by Message VPN '{}'.", number, name));
      const VpnSettings before = other.settings();
      *held = {.enabled = false};
      follow_settings(other, before);
    }
  }
  return {};
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): try_emplace moves it.
Vpn& Administrator::make_vpn(const std::string& name, VpnConfig config) {
  ++router_.census;
  return router_.vpns.try_emplace(name, router_, router_.vpns_made_++, name, std::move(config)).first->second;
}

Result<Vpn*> Administrator::add_vpn(const std::string& name, VpnConfig config, PortInUse if_in_use) {
  constexpr std::size_t max_name_bytes = 32;
  if (name.empty() || name.size() > max_name_bytes || name.find_first_of("*?") != std::string::npos) {
    return Reason::vpn_name_invalid;
  }
  if (router_.vpns.contains(name)) return Reason::already_exists;
  if (auto claimed = claim_ports(nullptr, config.settings, if_in_use); !claimed) return claimed.error();
  Vpn& vpn = make_vpn(name, std::move(config));
  follow_settings(vpn, {});
  return &vpn;
}

Result<> Administrator::configure_vpn(Vpn& vpn, const VpnSettings& settings, PortInUse if_in_use) {
  if (auto claimed = claim_ports(&vpn, settings, if_in_use); !claimed) return claimed;
  follow_settings(vpn, std::exchange(vpn.config_.settings, settings));
  return {};
}

// Both refusals are documented.
Result<> Administrator::remove_vpn(Vpn& vpn) {
  if (vpn.name == "default") return Reason::default_vpn_stays;
  const auto is_durable = [](const auto& each) { return each.second.durable; };
  if (std::ranges::any_of(vpn.queues, is_durable) || std::ranges::any_of(vpn.topic_endpoints, is_durable)) {
    return Reason::vpn_not_empty;
  }
  delete_vpn(vpn);
  return {};
}

void Administrator::edit(Vpn& vpn, const std::function<void(VpnObjects&)>& change) {
  change(vpn.config_);
  follow_settings(vpn, vpn.settings());
}

void Administrator::edit_named(Vpn& vpn, const std::string& name, const std::function<void(VpnObjects&)>& change) {
  change(vpn.config_);
  vpn.compiled_acls.erase(name);
  follow_objects(vpn, vpn.clients_by_object.named(name));
  for (Observer* observer : router_.observers) observer->on_vpn_changed(vpn, vpn.settings());
}

Result<> Administrator::set_replay_log(Vpn& vpn, const std::string& name, const ReplayLogSettings& settings) {
  if (vpn.replay_log && !vpn.config().replay_logs.contains(name)) return Reason::second_replay_log;
  edit_named(vpn, name, [&](VpnObjects& objects) { objects.replay_logs[name].settings = settings; });
  return {};
}

Result<Endpoint*> Administrator::add_endpoint(Vpn& vpn, EndpointKind kind, std::string_view name,
                                              const EndpointSettings& settings,
                                              std::span<const std::string> subscriptions,
                                              std::optional<std::string>* refused_subscription) {
  auto endpoint = create_endpoint(vpn, kind, name, settings);
  if (!endpoint) return endpoint;
  for (const std::string& subscription : subscriptions) {
    const auto subscribed = subscribe(**endpoint, subscription);
    if (subscribed) continue;
    if (refused_subscription != nullptr) *refused_subscription = subscription;
    delete_endpoint(**endpoint);
    return subscribed.error();
  }
  return endpoint;
}

void Administrator::stop(Vpn& vpn) {
  for (Observer* observer : router_.observers) observer->on_vpn_stopping(vpn);
  while (!vpn.clients.empty()) disconnect(*vpn.clients.begin()->second, DisconnectReason::forced);
}

void Administrator::delete_vpn(Vpn& vpn) {
  stop(vpn);
  for (auto* endpoints : {&vpn.queues, &vpn.topic_endpoints}) {
    while (!endpoints->empty()) delete_endpoint(endpoints->begin()->second);
  }
  drop_branches(vpn);
  for (const auto& [name, session] : vpn.sessions) router_.meters.staged_bytes -= session.open.staged_bytes;
  for (Observer* observer : router_.observers) observer->on_vpn_deleted(vpn.name);
  router_.vpns.erase(router_.vpns.find(vpn.name));
  ++router_.census;
}

Configuration configuration_of(const Router& router) {
  std::vector<const Vpn*> vpns;
  vpns.reserve(router.vpns.size());
  for (const auto& [name, vpn] : router.vpns) vpns.push_back(&vpn);
  std::ranges::sort(vpns, {}, &Vpn::id);
  Configuration configuration{router.config()};
  for (const Vpn* vpn : vpns) {
    auto& durable = configuration.vpns.emplace_back(Configuration::OfVpn{vpn->name, vpn->config()}).durable_endpoints;
    for (const auto* endpoints : {&vpn->queues, &vpn->topic_endpoints}) {
      for (const auto& [name, endpoint] : *endpoints) {
        if (endpoint.durable) durable.push_back(config_of(endpoint));
      }
    }
  }
  return configuration;
}

void Administrator::reset_to(Configuration configuration) {
  // The events of the old VPNs and the new are logged, but not published: they would be the next test's messages.
  router_.publishes_events = false;
  while (!router_.vpns.empty()) delete_vpn(router_.vpns.begin()->second);
  router_.config_ = std::move(configuration.broker);
  router_.faults.rules.clear();
  router_.downtime_.cancel();
  router_.redundancy_ = {};
  router_.meters = {};
  router_.denials.emplace();
  router_.vpns_made_ = 0;
  for (auto& [name, config, durable_endpoints] : configuration.vpns) {
    Vpn& vpn = make_vpn(name, std::move(config));
    follow_settings(vpn, vpn.settings());
    for (const EndpointConfig& endpoint : durable_endpoints) restore_endpoint(vpn, endpoint);
  }
  router_.publishes_events = true;
  router_.journal.clear();
}

}  // namespace smfsim::router
