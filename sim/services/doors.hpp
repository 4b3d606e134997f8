#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

#include "sim/router/config/door.hpp"
#include "sim/router/state/peer.hpp"
#include "sim/services/transport.hpp"

// The one table of the ways in. Listening, the ready file, SEMP's attributes and the router's checks all read it.
namespace smfsim::services {

enum class Protocol : std::uint8_t { smf, mqtt, rest, amqp, semp, health };

struct ProtocolFacts {
  std::string_view name;  // In events and logs. Those other than SMF are guesses.
  router::Manners manners;
  std::string_view subprotocol;       // For a WebSocket's handshake.
  std::string_view broker_attribute;  // SEMP's switch for the whole broker, if smfsim models one.
};

const ProtocolFacts& facts_of(Protocol protocol);

struct Door {
  std::string_view name;  // In the ready file, and in SMFSIM_<NAME>_URL.
  std::string_view purpose;
  std::string_view scheme;  // Of its URL. MQTT's are those that its libraries know.
  Protocol protocol;
  Framing framing;
  bool tls;
  router::SwitchId switch_id;
  std::string_view vpn_attribute;          // How a VPN's attributes for it begin. Empty if no VPN can shut it.
  std::string_view connections_attribute;  // Where a VPN counts its clients.
  std::string_view port_attribute;         // The broker's. Empty if the port belongs to a VPN.
  std::uint16_t stock_port = 0;            // In the VPN "default", as in recorded replies.

  [[nodiscard]] constexpr bool belongs_to_vpn() const { return port_attribute.empty(); }
};

std::span<const Door> doors();
std::span<const router::OwnPort> own_ports();

// The VPN's attribute that says when the door asks for a client's certificate. Empty if it has none.
std::string_view certificate_request_attribute(const Door& door);

// For a login over that connection.
router::Door door_for(Protocol protocol, const router::Peer& peer);

// Two ways in that have no port. An in-process client is let in as one over plain SMF would be.
router::Door in_process_door();
router::Door delivery_point_door();
// A bridge's client in its remote VPN, and in its own.
router::Door remote_bridge_door(const router::Peer& peer);
router::Door local_bridge_door();

}  // namespace smfsim::services
