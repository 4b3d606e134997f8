#pragma once

#include <functional>
#include <string>

#include "sim/broker/core.hpp"
#include "sim/net/server.hpp"
#include "sim/services/doors.hpp"
#include "sim/services/management_session.hpp"

namespace smfsim::detail {

// Joins each door to the service behind it.
struct Listeners {
  Core& core;
  std::function<services::Management()> management;
  std::string address;
  bool has_broker_pace = false;
  bool standby_answers = false;

  // `vpn` is for a door that belongs to one. The caller gives it its port.
  [[nodiscard]] net::Listener make(router::Side side, const services::Door& door, const std::string& vpn) const;
};

}  // namespace smfsim::detail
