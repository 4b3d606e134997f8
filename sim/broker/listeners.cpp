#include "sim/broker/listeners.hpp"

#include "sim/broker/standby.hpp"
#include "sim/router/state/events.hpp"
#include "sim/services/amqp/connection.hpp"
#include "sim/services/mqtt/connection.hpp"
#include "sim/services/rest/producer.hpp"
#include "sim/services/smf/session.hpp"

namespace smfsim::detail {
namespace {

void report_tls_failure(router::Router& router, const router::Peer& peer, const std::string& reason) {
  raise(router, event::Id::system_ssl_connection_rejected, {},
        {{"reason", reason},
         {"brokerAddr", peer.local_address},
         {"brokerPort", std::to_string(peer.local_port)},
         {"clientAddr", peer.address},
         {"clientPort", std::to_string(peer.port)}});
}

// The VPN's settings are documented. That one VPN is enough for the port that all share, that SMF and AMQP always ask,
// and that SEMP never does, are guesses.
bool asks_for_certificate(const router::Router& router, const services::Door& door, const std::string& vpn_name) {
  if (certificate_request_attribute(door).empty()) return door.protocol != services::Protocol::semp;
  const auto wants = [&](const router::Vpn& vpn) {
    const router::CertificateRequest request = vpn.settings().doors[door.switch_id].certificate_request;
    return request == router::CertificateRequest::always ||
           (request == router::CertificateRequest::when_enabled && vpn.settings().client_certificates_enabled);
  };
  if (!door.belongs_to_vpn())
    return std::ranges::any_of(router.vpns, [&](const auto& each) { return wants(each.second); });
  const router::Vpn* vpn = router::find_in(router.vpns, vpn_name);
  return vpn != nullptr && wants(*vpn);
}

}  // namespace

net::Listener Listeners::make(router::Side side, const services::Door& door, const std::string& vpn) const {
  using services::Protocol;
  net::Listener listener{.address = address, .tls = door.tls, .framing = door.framing};
  listener.on_tls_failure = std::bind_front(report_tls_failure, std::ref(core.router));
  listener.asks_for_certificate = [this, &door, vpn] { return asks_for_certificate(core.router, door, vpn); };
  // What the vendor's own tests were found to need.
  using namespace std::chrono_literals;
  if (has_broker_pace) listener.latency = {.input = door.protocol == Protocol::semp ? 20ms : 0ms, .output = 5ms};
  listener.subprotocols.emplace_back(facts_of(door.protocol).subprotocol);
  switch (door.protocol) {
    case Protocol::smf:
      listener.on_http_polling = [this] {
        core.router.note_unsupported("SMF: HTTP polling is not supported by smfsim");
      };
      listener.make_session = std::bind_front(services::make_smf_session, std::ref(core.node), std::ref(core.semp));
      break;
    case Protocol::mqtt:
      listener.refuses_text_frames = true;  // As the standard demands.
      listener.make_session = std::bind_front(services::make_mqtt_session, std::ref(core.node), vpn);
      break;
    case Protocol::rest:
      listener.make_http_session = std::bind_front(services::make_rest_session, std::ref(core.router), vpn);
      break;
    case Protocol::amqp:
      listener.make_session = std::bind_front(services::make_amqp_session, std::ref(core.router), vpn);
      break;
    case Protocol::semp:
      listener.make_http_session = [this](const router::Peer& peer, const services::HangUp&) {
        return services::make_management_session(management(), peer);
      };
      break;
    case Protocol::health:
      listener.handle_request = [this](const http::Request& request, const router::Peer& peer,
                                       const services::Respond& respond) {
        respond(services::health_of(core.router, request.target, peer.side));
      };
      break;
  }
  const bool is_for_clients = door.protocol != Protocol::semp && door.protocol != Protocol::health;
  if (core.router.options.is_redundant) put_on_side(listener, core.router, side, is_for_clients && !standby_answers);
  return listener;
}

}  // namespace smfsim::detail
