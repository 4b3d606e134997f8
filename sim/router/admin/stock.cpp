#include "sim/router/admin/administrator.hpp"

// The configurations that a broker and its VPNs start from.
namespace smfsim::router {
namespace {

constexpr AclSettings allow_all{.allow_connect = true, .allow_publish = true, .allow_subscribe = true};

ProfileSettings permissive_profile(std::uint64_t scale) {
  ProfileSettings profile{.limits = profile_limits(scale)};
  profile.allow_guaranteed_send = profile.allow_guaranteed_receive = profile.allow_endpoint_create = true;
  profile.allow_transactions = profile.allow_shared_subscriptions = true;
  profile.allow_bridges = true;  // A guess.
  return profile;
}

}  // namespace

VpnConfig Administrator::new_vpn() const {
  const std::uint64_t scale = router_.options.scale;
  VpnConfig vpn;
  vpn.settings.limits = vpn_limits(scale);
  for (const OwnPort& port : router_.options.own_ports) vpn.settings.doors[port.switch_id].enabled = false;
  vpn.usernames["default"];
  vpn.profiles["default"].settings.limits = profile_limits(scale);
  vpn.acl_profiles["default"].settings = allow_all;
  vpn.usernames["#client-username"].settings = {
      .enabled = true, .profile = "#client-profile", .acl_profile = "#acl-profile"};
  vpn.profiles["#client-profile"].settings = permissive_profile(scale);
  vpn.acl_profiles["#acl-profile"].settings = allow_all;
  return vpn;
}

VpnConfig Administrator::open_vpn() const {
  VpnConfig vpn = new_vpn();
  vpn.settings.enabled = vpn.settings.jndi_enabled = vpn.settings.semp_over_bus_show_enabled = true;
  vpn.settings.basic_type = BasicAuthentication::none;
  vpn.settings.spool_mb.max = 1500;
  vpn.usernames["default"].settings.enabled = true;
  vpn.profiles["default"].settings = permissive_profile(router_.options.scale);
  return vpn;
}

Configuration Administrator::stock() const {
  Configuration stock;
  stock.broker.settings.limits = broker_limits(router_.options.scale);
  VpnConfig& vpn = stock.vpns.emplace_back(Configuration::OfVpn{"default", open_vpn()}).config;
  for (const OwnPort& port : router_.options.own_ports) vpn.settings.doors[port.switch_id] = {.port = port.stock_port};
  return stock;
}

}  // namespace smfsim::router
