#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "sim/broker/authorization.hpp"
#include "sim/broker/extensions.hpp"
#include "sim/broker/listeners.hpp"
#include "sim/broker/server_certificate.hpp"
#include "sim/broker/tls_identities.hpp"
#include "sim/broker/urls.hpp"
#include "sim/broker/vpn_ports.hpp"
#include "sim/replay/replay_routes.hpp"
#include "sim/router/admin/administrator.hpp"
#include "sim/router/state/events.hpp"
#include "sim/services/control/script_route.hpp"
#include "sim/services/exposure.hpp"
#include "sim/services/rest/delivery_points.hpp"

namespace smfsim {
namespace detail {
namespace {

using router::Side;
using services::Door;
using services::Protocol;

// The address at which a client on this machine reaches one that is listened on.
std::string reachable(const std::string& address) {
  if (address == "0.0.0.0") return "127.0.0.1";
  return address == "::" ? "::1" : address;
}

void announce_port(router::Router& router, const Door& door, std::uint16_t port) {
  if (door.protocol == Protocol::health) return;
  const std::string_view name = door.framing == services::Framing::web_socket ? "WEB" : facts_of(door.protocol).name;
  raise(router, event::Id::system_service_listen_port_enable, {},
        {{"serviceName", std::string(name)}, {"portNumber", std::to_string(port)}});
}

}  // namespace

// A broker's sockets, and the services that only they need.
class Listening {
 public:
  Listening(Core& core, replay::Tap& tap)
      : core_(core),
        control_(core.harness, [this](auto delay, auto task) { server_.after(delay, std::move(task)); }),
        replays_(control_, core.router, tap),
        authorization_(core, control_),
        server_(core.simulation, [&core](std::string_view line) { core.log(line); }) {
    control_.add_route("GET", "/urls", [this](services::Call& call) { answer_with_urls(call); });
    add_script_route(control_, core.semp);
    control_.add_json_route("GET", "/brokers", [this](services::Json&) { return list_brokers(); });
    core.harness.before_reset.emplace_back([this] { replays_.stop_all(); });
    core.stoppers.emplace_back([this] { stop(); });
  }

  // Opens every port or none.
  Urls open(const ListenOptions& options) {
    if (is_open_) throw Error("the broker is listening already");
    const bool tls = options.tls || options.oauth || !options.tls_certificate.empty();
    if (tls) tls_.set_up(options, reachable(options.address));
    listeners_.address = options.address;
    listeners_.has_broker_pace = options.broker_pace;
    listeners_.standby_answers = options.standby_answers;
    wanted_ports_ = options.ports;
    const auto opened = open_broker_ports(tls);
    is_open_ = true;
    core_.node.has_tls_ports = tls;
    core_.semp.trust_token(options.control_token);
    if (const auto warning = warning_about(options.address, core_.semp)) core_.simulation.log.add(*warning);
    core_.simulation.go_live([this](std::chrono::nanoseconds delay) { server_.set_alarm(delay); });
    for (const OpenPort& port : opened) make_known(port);
    authorization_.start(server_, options.allowed_hosts, options.oauth ? ports_of(Side::primary).urls.semp : "");
    for (const Side side : sides()) {
      ports_of(side).urls.ca_file = tls ? tls_.authority_file() : "";
      if (options.oauth) ports_of(side).urls.oauth = issuer()->url();
      ports_of(side).of_vpns.emplace(
          core_, server_,
          VpnPorts::Options{std::bind_front(&Listeners::make, &listeners_, side), tls,
                            options.configured_vpn_ports && side == Side::primary, side == Side::backup});
    }
    delivery_points_.emplace(
        core_.node,
        services::DeliveryOptions{
            .dial = [this](auto callee, auto& observer) { return server_.dial(std::move(callee), observer); },
            .authorities = [this] { return core_.semp.domain_certificate_authorities(); },
            .allowed_hosts = options.allowed_hosts});
    certificate_.emplace(core_, std::bind_front(&Listening::serve_certificate, this)).follow();
    router::Administrator(core_.router).announce_start();
    return urls_of("default");
  }

  [[nodiscard]] const services::Issuer* issuer() const { return authorization_.issuer(); }
  [[nodiscard]] bool is_open() const { return is_open_; }

  [[nodiscard]] Urls urls_of(const std::string& vpn, Side side = Side::primary) const {
    const auto& [own, of_vpns] = sides_.at(static_cast<std::size_t>(side));
    Urls urls = own;
    for (const Door& door : services::doors()) {
      const std::uint16_t port = of_vpns && door.belongs_to_vpn() ? of_vpns->port_of(vpn, door) : 0;
      if (port != 0) urls.*url_member(door) = url_of(door, port);
    }
    return urls;
  }

  [[nodiscard]] const std::optional<net::Identity>& authority() const { return tls_.authority(); }

 private:
  struct SidePorts {
    Urls urls;
    std::optional<VpnPorts> of_vpns;
  };
  struct OpenPort {
    Side side;
    const Door* door;
    std::uint16_t number;
  };

  SidePorts& ports_of(Side side) { return sides_.at(static_cast<std::size_t>(side)); }

  [[nodiscard]] std::vector<Side> sides() const {
    return core_.router.options.is_redundant ? std::vector{Side::primary, Side::backup} : std::vector{Side::primary};
  }

  boost::system::result<std::uint16_t, net::BindError> open_port(Side side, const Door& door) {
    net::Listener listener = listeners_.make(side, door, {});
    listener.port = side == Side::primary ? wanted_ports_.*port_member(door) : 0;
    return server_.listen(std::move(listener));
  }

  void make_known(const OpenPort& port) {
    ports_of(port.side).urls.*url_member(*port.door) = url_of(*port.door, port.number);
    if (port.side == Side::primary) announce_port(core_.router, *port.door, port.number);
    if (port.door->protocol == Protocol::smf) core_.node.smf_ports.insert(std::to_string(port.number));
  }

  std::vector<OpenPort> open_broker_ports(bool tls) {
    std::vector<OpenPort> opened;
    for (const Side side : sides()) {
      for (const Door& door : services::doors()) {
        if (door.belongs_to_vpn() || (door.tls && !tls)) continue;
        const auto port = open_port(side, door);
        if (port.has_error()) {
          for (const OpenPort& each : opened) server_.stop_listening(each.number);
          if (port.error().port_unavailable) throw PortUnavailable(port.error().text);
          throw Error(port.error().text);
        }
        opened.push_back({side, &door, *port});
      }
    }
    return opened;
  }

  void stop() {
    core_.simulation.tidy_up([this] {
      certificate_.reset();
      for (SidePorts& side : sides_) side.of_vpns.reset();
      delivery_points_.reset();
      authorization_.stop();
      core_.simulation.go_live(nullptr);
    });
    server_.stop();
    tls_.remove_files();
  }

  // With no certificate, the TLS ports are closed.
  void serve_certificate(const std::optional<net::Identity>& configured) {
    const auto has_one = tls_.present_best(configured);
    if (!has_one)
      return core_.simulation.log.add("warning: the server certificate is not used: " + has_one.error().text);
    if (std::exchange(core_.node.has_tls_ports, *has_one) == *has_one) return;
    for (const std::uint16_t port : std::exchange(late_ports_, {})) server_.stop_listening(port);
    for (const Side side : sides()) {
      for (const Door& door : services::doors()) {
        if (!door.tls || door.belongs_to_vpn()) continue;
        (ports_of(side).urls.*url_member(door)).clear();
        if (*has_one) open_late(side, door);
      }
      ports_of(side).of_vpns->set_has_tls(*has_one);
    }
  }

  // A port that cannot be opened takes down only its own service.
  void open_late(Side side, const Door& door) {
    const auto port = open_port(side, door);
    if (port.has_error()) return core_.simulation.log.add(port.error().text);
    late_ports_.push_back(*port);
    make_known({side, &door, *port});
  }

  void answer_with_urls(services::Call& call) const {
    const std::string vpn = call.query.take("vpn").value_or("default");
    call.query.refuse_others();
    if (!core_.router.vpns.contains(vpn)) throw services::Rejection(404, fmt::format("there is no VPN '{}'", vpn));
    call.respond(services::json_response(urls_as_json(vpn)));
  }

  [[nodiscard]] services::Json urls_as_json(const std::string& vpn) const {
    return json_of(urls_of(vpn), core_.router.options.is_redundant ? urls_of(vpn, Side::backup) : Urls());
  }

  [[nodiscard]] services::Json list_brokers() const {
    std::vector<Core*> cores{core_.first};
    for (const auto& peer : core_.first->peers) cores.push_back(&Access::core_of(*peer));
    services::Json brokers = services::Json::array();
    for (Core* core : cores) {
      brokers.push_back({{"name", core->router.options.name},
                         {"redundant", core->router.options.is_redundant},
                         {"active", router::to_string(core->router.redundancy().active)},
                         {"urls", services::Json::object()}});
      if (const auto& other = extensions_of(*core).listening) brokers.back().update(other->urls_as_json("default"));
    }
    return {{"name", core_.router.options.name}, {"brokers", std::move(brokers)}};
  }

  [[nodiscard]] std::string url_of(const Door& door, std::uint16_t port) const {
    const std::string host = reachable(listeners_.address);
    return fmt::format("{}://{}:{}", door.scheme, host.find(':') != std::string::npos ? '[' + host + ']' : host, port);
  }

  Core& core_;
  services::ControlApi control_;
  replay::ReplayRoutes replays_;
  Authorization authorization_;
  Ports wanted_ports_;
  std::vector<std::uint16_t> late_ports_;  // Those that a configured certificate has opened.
  bool is_open_ = false;
  net::Server server_;
  TlsIdentities tls_{core_, server_};
  services::SempDoor semp_door_{core_.router, core_.semp};
  Listeners listeners_{core_, [this] {
                         return services::Management{core_.semp,         semp_door_,   control_,
                                                     listeners_.address, core_.router, issuer()};
                       }};
  std::optional<ServerCertificate> certificate_;
  std::array<SidePorts, 2> sides_;
  std::optional<services::DeliveryPoints> delivery_points_;
};

}  // namespace detail

Urls Broker::listen(const ListenOptions& options) {
  return core_->step([&] {
    detail::Extensions& extensions = extensions_of(*core_);
    if (!extensions.listening) extensions.listening = std::make_shared<detail::Listening>(*core_, extensions.tap);
    return extensions.listening->open(options);
  });
}

namespace {

Urls urls_on_side(detail::Core& core, const std::string& vpn, router::Side side) {
  return core.read([&] {
    const auto& listening = extensions_of(core).listening;
    if (!listening || !listening->is_open()) throw Error("the broker has no URLs before listen()");
    return listening->urls_of(vpn_named(core, vpn).name, side);
  });
}

}  // namespace

Urls Broker::urls(const std::string& vpn) const { return urls_on_side(*core_, vpn, router::Side::primary); }

Urls Broker::mate_urls(const std::string& vpn) const {
  if (!has_mate()) throw Error("the broker has no mate: set BrokerOptions::redundancy");
  return urls_on_side(*core_, vpn, router::Side::backup);
}

Tokens Broker::issue_tokens(const TokenOptions& options) const try {
  services::Json request{{"subject", options.subject},
                         {"expiresInS", options.expires_in.count()},
                         {"claims", services::parse_object(options.claims)}};
  return core_->step([&] {
    const auto& listening = extensions_of(*core_).listening;
    if (!listening || listening->issuer() == nullptr) throw Error("tokens need the issuer of listen({.oauth = true})");
    auto issued = listening->issuer()->issue(request);
    return Tokens{std::move(issued.access_token), std::move(issued.id_token)};
  });
} catch (const services::BadJson& error) {
  throw Error(fmt::format("cannot issue tokens: {}", error.what()));
}

ClientCertificate Broker::issue_client_certificate(const std::string& common_name) const {
  const auto authority = core_->read([&] {
    const auto& listening = extensions_of(*core_).listening;
    return listening ? listening->authority() : std::nullopt;
  });
  if (!authority) throw Error("a client certificate needs the generated authority of listen({.tls = true})");
  if (common_name.empty() || common_name.size() > 64 || !text::is_utf8(common_name))
    throw Error("a common name is 1 to 64 bytes of UTF-8");
  auto identity = net::issue_client_identity(*authority, common_name);
  return {std::move(identity.certificate), std::move(identity.key)};
}

}  // namespace smfsim
