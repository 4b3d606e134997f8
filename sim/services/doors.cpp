#include "sim/services/doors.hpp"

#include <algorithm>

namespace smfsim::services {
namespace {

constexpr auto make_door_table() {
  using enum Protocol;
  using enum Framing;
  // clang-format off
  return std::to_array<Door>({
      {"smf",     "SMF",                "tcp",   smf,    plain,      false, 0,  "serviceSmfPlainText",          "msgVpnConnectionsServiceSmf",          "serviceSmfPlainTextListenPort"},
      {"smfc",    "SMF, compressed",    "tcp",   smf,    compressed, false, 0,  "",                             "",                                     "serviceSmfCompressionListenPort"},
      {"smfs",    "SMF, TLS",           "tcps",  smf,    plain,      true,  1,  "serviceSmfTls",                "msgVpnConnectionsServiceSmf",          "serviceSmfTlsListenPort"},
      {"ws",      "WebSocket",          "ws",    smf,    web_socket, false, 2,  "serviceWebPlainText",          "msgVpnConnectionsServiceWeb",          "serviceWebTransportPlainTextListenPort"},
      {"wss",     "WebSocket, TLS",     "wss",   smf,    web_socket, true,  3,  "serviceWebTls",                "msgVpnConnectionsServiceWeb",          "serviceWebTransportTlsListenPort"},
      {"mqtt",    "MQTT",               "tcp",   mqtt,   plain,      false, 4,  "serviceMqttPlainText",         "msgVpnConnectionsServiceMqtt",         "", 1883},
      {"mqtts",   "MQTT, TLS",          "ssl",   mqtt,   plain,      true,  5,  "serviceMqttTls",               "msgVpnConnectionsServiceMqtt",         "", 8883},
      {"mqttws",  "MQTT WebSocket",     "ws",    mqtt,   web_socket, false, 6,  "serviceMqttWebSocket",         "msgVpnConnectionsServiceMqtt",         "", 8000},
      {"mqttwss", "MQTT WebSocket TLS", "wss",   mqtt,   web_socket, true,  7,  "serviceMqttTlsWebSocket",      "msgVpnConnectionsServiceMqtt",         "", 8443},
      {"rest",    "REST",               "http",  rest,   plain,      false, 8,  "serviceRestIncomingPlainText", "msgVpnConnectionsServiceRestIncoming", "", 9000},
      {"rests",   "REST, TLS",          "https", rest,   plain,      true,  9,  "serviceRestIncomingTls",       "msgVpnConnectionsServiceRestIncoming", "", 9443},
      {"amqp",    "AMQP",               "amqp",  amqp,   plain,      false, 12, "serviceAmqpPlainText",         "connectionsServiceAmqp",               "", 5672},
      {"amqps",   "AMQP, TLS",          "amqps", amqp,   plain,      true,  13, "serviceAmqpTls",               "connectionsServiceAmqp",               "", 5671},
      {"semp",    "SEMP, control API",  "http",  semp,   plain,      false, 10, "",                             "",                                     "serviceSempPlainTextListenPort"},
      {"semps",   "SEMP, TLS",          "https", semp,   plain,      true,  10, "",                             "",                                     "serviceSempTlsListenPort"},
      {"health",  "Health check",       "http",  health, plain,      false, 10, "",                             "",                                     "serviceHealthCheckListenPort"},
  });
  // clang-format on
}

constexpr auto door_table = make_door_table();
constexpr router::SwitchId delivery_point_switch = 11;
constexpr router::SwitchId bridge_switch = 14;
static_assert(std::ranges::count(door_table, delivery_point_switch, &Door::switch_id) == 0 &&
              std::ranges::count(door_table, bridge_switch, &Door::switch_id) == 0);

constexpr auto own_port_table = [] {
  std::array<router::OwnPort, std::ranges::count_if(door_table, &Door::belongs_to_vpn)> ports;
  auto* next = ports.data();
  for (const Door& door : door_table) {
    if (door.belongs_to_vpn()) *next++ = {door.switch_id, door.stock_port, door.vpn_attribute};
  }
  return ports;
}();

}  // namespace

// That the image turns MQTT and REST on for the whole broker is inferred from the ports that it serves.
const ProtocolFacts& facts_of(Protocol protocol) {
  static constexpr ProtocolFacts smf{
      "SMF",
      {.follows_alias = true, .hashes_username = true, .resumes_publishing = true, .resends_unanswered = true},
      "smf.solacesystems.com"};
  static constexpr ProtocolFacts mqtt{"MQTT",
                                      {.has_client_id = true,
                                       .takes_live_redeliveries = false,
                                       .connect_event = event::Id::client_client_connect_mqtt,
                                       .disconnect_event = event::Id::client_client_disconnect_mqtt},
                                      "mqtt",
                                      "serviceMqttEnabled"};
  static constexpr ProtocolFacts rest{"REST", {}, "", "serviceRestIncomingEnabled"};
  static constexpr ProtocolFacts amqp{"AMQP", {}, "", "serviceAmqpEnabled"};
  static constexpr ProtocolFacts semp{"SEMP"};
  static constexpr ProtocolFacts health{};
  switch (protocol) {
    case Protocol::smf: return smf;
    case Protocol::mqtt: return mqtt;
    case Protocol::rest: return rest;
    case Protocol::amqp: return amqp;
    case Protocol::semp: return semp;
    case Protocol::health: break;
  }
  return health;
}

std::span<const Door> doors() { return door_table; }

std::span<const router::OwnPort> own_ports() { return own_port_table; }

std::string_view certificate_request_attribute(const Door& door) {
  if (!door.tls) return {};
  if (door.protocol == Protocol::mqtt) return "serviceMqttAuthenticationClientCertRequest";
  if (door.protocol == Protocol::rest) return "serviceRestIncomingAuthenticationClientCertRequest";
  return door.framing == Framing::web_socket ? "serviceWebAuthenticationClientCertRequest" : "";
}

router::Door door_for(Protocol protocol, const router::Peer& peer) {
  const auto* door = std::ranges::find_if(door_table, [&](const Door& each) {
    return each.protocol == protocol && each.tls != peer.tls_version.empty() &&
           (each.framing == Framing::web_socket) == peer.web_socket;
  });
  return {door->switch_id, facts_of(protocol).manners};
}

// It has no library to reconnect or resend for it.
router::Door in_process_door() {
  router::Door door = door_for(Protocol::smf, {});
  door.manners.reconnects = false;
  door.manners.forgets = true;
  return door;
}

router::Door delivery_point_door() { return {delivery_point_switch, {.is_brokers_own = true}}; }

// Chaos leaves bridges alone: no application could notice.
router::Door remote_bridge_door(const router::Peer& peer) {
  return {door_for(Protocol::smf, peer).switch_id,
          {.forgets = true, .reconnects = false, .takes_live_redeliveries = false}};
}

router::Door local_bridge_door() { return {bridge_switch, {.is_brokers_own = true}}; }

}  // namespace smfsim::services
