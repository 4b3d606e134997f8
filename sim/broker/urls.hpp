#pragma once

#include <cstdint>
#include <nlohmann/json_fwd.hpp>
#include <string>

#include "sim/services/doors.hpp"
#include "smfsim/listen.hpp"

// The public structs have a member for each row of the table of doors.
namespace smfsim::detail {

std::string Urls::* url_member(const services::Door& door);
// For a door that does not belong to a VPN.
std::uint16_t Ports::* port_member(const services::Door& door);

// {"urls": {...}}, with "mateUrls" if the mate has any.
nlohmann::ordered_json json_of(const Urls& urls, const Urls& mate_urls);

}  // namespace smfsim::detail
