#include "sim/services/semp/semp_service.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <stdexcept>

#include "semp/config_file.hpp"
#include "semp/engine.hpp"
#include "semp/json_reader.hpp"
#include "semp/objects.hpp"
#include "semp/script.hpp"
#include "semp/v1.hpp"
#include "sim/router/admin/administrator.hpp"
#include "sim/router/state/events.hpp"
#include "sim/services/semp/certificate_rules.hpp"
#include "sim/services/semp/fields.hpp"
#include "sim/services/semp/jndi.hpp"
#include "sim/services/semp/router_store.hpp"

namespace smfsim::services {
namespace {

using std::chrono::floor;
using std::chrono::seconds;

// Loads the document into a copy of the router's configuration, which is thrown away. Returns what it wrote there.
semp::Result<std::vector<semp::Write>> rehearse(const Node& node, const semp::Json& document, const semp::Warn& warn) {
  const router::Router& router = node.router;
  router::World world;
  Node twin(world, router.options);
  twin.reset_to(node.configuration());
  router::Router& copy = twin.router;
  RouterStore copy_store(twin, RouterStore::Source::file);
  // Clients' temporary endpoints and subscriptions count against the limits too.
  copy.meters.usage = router.meters.usage;
  for (const auto& [name, vpn] : router.vpns) copy.vpns.at(name).meters.usage = vpn.meters.usage;
  std::vector<semp::Write> writes;
  copy_store.record_in(writes);
  if (const auto applied = semp::apply_config(copy_store, document, warn); !applied) return applied.error();
  const std::string& management = copy.settings().management_vpn;
  if (management.empty() || management == router.settings().management_vpn || copy.vpns.contains(management))
    return writes;
  return semp::Error{semp::Code::not_found, fmt::format("system: managementMsgVpn: there is no VPN '{}'", management)};
}

std::string about_file(std::string_view source_name, std::string_view cause) {
  return text::printable(fmt::format("{}: {}", source_name, cause));
}

semp::Json simulator_settings(router::BrokerSettings settings) {
  semp::Json object;
  pair_up_simulator(Fields::shown_in(object), settings);
  return object;
}

// Returns what is wrong with `given`, if anything is.
std::optional<std::string> merge_simulator(semp::Json& settings, const semp::Json& given) {
  constexpr std::size_t max_text_bytes = 32;  // As for a VPN's eventLogTag.
  if (!given.is_object()) return "expected an object, in { }";
  for (const auto& [name, value] : given.get_ref<const semp::Json::object_t&>()) {
    const auto known = settings.find(name);
    if (known == settings.end()) return fmt::format("unknown setting '{}'", name);
    if (known->type() != value.type()) return fmt::format("{}: value must be a {}", name, known->type_name());
    const std::string word = value.is_string() ? value.get<std::string>() : "";
    if (word.size() > max_text_bytes || word != text::printable(word) || word.find(' ') != std::string::npos) {
      return fmt::format("{}: value must be one word of at most {} characters", name, max_text_bytes);
    }
    *known = value;
  }
  return std::nullopt;
}

// The older certAuthorities serve both purposes.
std::string authorities_in(semp::Store& store, const char* own_segment) {
  std::string pem;
  for (const char* segment : {"certAuthorities", own_segment}) {
    const auto collection = semp::Path::broker(semp::Api::config).child(segment);
    for (auto& key : store.keys(collection, {})) {
      pem += store.read(collection.with_key(std::move(key))).value("certContent", "") + "\n";
    }
  }
  return pem;
}

}  // namespace

void throw_exception_from_error(const ConfigError& error, const boost::source_location&) {
  throw std::runtime_error(error.message);
}

struct SempService::Parts final : semp::Host {
  explicit Parts(Node& served) : node(served) {}

  seconds unix_time() override { return floor<seconds>(router.wall_time()).time_since_epoch(); }
  seconds uptime() override { return floor<seconds>(router.now().time_since_epoch()); }
  std::string random_bytes(std::size_t count) override {
    return text::from_hex(router.world.random.hex(2 * count)).value();
  }
  std::string broker_version() override { return router::to_string(router.options.version); }
  std::string semp_version() override { return router.settings().semp_version; }

  std::optional<PairMember> pair_member() override {
    if (!router.options.is_redundant) return std::nullopt;
    const bool is_backup = asked_side.value_or(router.redundancy().active) == router::Side::backup;
    const bool is_standby = router.is_standby(asked_side);
    return PairMember{is_backup, !is_standby && !router.is_down(), is_standby && !router.is_down(),
                      router.name_of(is_backup ? router::Side::primary : router::Side::backup)};
  }

  void note_unsupported(const std::string& what) override {
    if (router.log && std::ranges::count(router.unsupported, what) == 0) router.log(text::printable(what));
    router.note_unsupported(what);
  }

  void session_changed(std::string_view id, std::string_view username, bool is_open) override {
    raise(router,
          is_open ? event::Id::system_authentication_session_opened : event::Id::system_authentication_session_closed,
          {},
          {{"sessionType", "SEMP"},
           {"sessionId", std::string(id)},
           {"authType", "internal"},
           {"username", std::string(username)},
           {"account", std::string(username)}});
  }

  Node& node;
  router::Router& router = node.router;
  RouterStore store{node};
  semp::Engine engine{store, *this};
  std::string trusted_authorization;
  std::optional<router::Side> asked_side;  // Of the request in hand.
};

SempService::SempService(Node& node) : parts_(std::make_unique<Parts>(node)) {
  node.router.some_certificate_rule_holds = [this](const router::Vpn& vpn, const std::string& username,
                                                   const router::Peer& peer) {
    return some_certificate_rule_holds(parts_->store, vpn.name, username, peer);
  };
}

SempService::~SempService() = default;

semp::Store& SempService::store() { return parts_->store; }

http::Response SempService::handle(const http::Request& request, std::string_view client_address,
                                   std::optional<router::Side> side) {
  parts_->asked_side = side;
  auto response = parts_->engine.handle(request, client_address);
  parts_->asked_side.reset();
  return response;
}

http::Response SempService::handle_as_admin(const http::Request& request) {
  return parts_->engine.handle_as_admin(request);
}

void SempService::trust_token(const std::string& token) {
  parts_->trusted_authorization = token.empty() ? "" : "Bearer " + token;
}

SempService::Authority SempService::authority_of(const http::Request& request) {
  const std::string& trusted = parts_->trusted_authorization;
  if (!trusted.empty() && http::find_header(request.headers, "Authorization") == trusted)
    return Authority::global_admin;
  const auto user = parts_->engine.authenticate(request);
  if (!user) return Authority::unknown_user;
  return user->global == semp::Level::admin ? Authority::global_admin : Authority::other_user;
}

boost::system::result<void, ConfigError> SempService::load_config(std::string_view text, std::string_view source_name) {
  auto document = semp::read_document(text);
  if (!document) return ConfigError{about_file(source_name, document.error().description)};
  return load_document(*std::move(document), source_name);
}

boost::system::result<void, ConfigError> SempService::load_document(semp::Json document, std::string_view source_name) {
  router::Router& router = parts_->router;
  semp::Json simulator = simulator_settings(router.settings());
  if (const auto wrong = merge_simulator(simulator, document.value("simulator", semp::Json::object()))) {
    return ConfigError{about_file(source_name, "simulator: " + *wrong)};
  }
  const auto has = [&](const char* pointer) { return document.contains(semp::Json::json_pointer(pointer)); };
  const bool forgets_system_events = has("/system/managementMsgVpn") &&
                                     document["system"]["managementMsgVpn"] != semp::Json("") &&
                                     !has("/simulator/publishSystemEvents") && !router.settings().publish_system_events;
  document.erase("simulator");

  std::vector<std::string> warnings;
  const auto writes =
      rehearse(parts_->node, document, [&](const std::string& warning) { warnings.push_back(warning); });
  if (!writes) return ConfigError{about_file(source_name, writes.error().description)};
  router::BrokerSettings settings = router.settings();
  pair_up_simulator(Fields::taken_from(simulator), settings);
  router::Administrator(router).configure_broker(settings);
  RouterStore store(parts_->node, RouterStore::Source::file);
  if (const auto repeated = semp::repeat_writes(store, *writes); !repeated)
    return ConfigError{about_file(source_name, repeated.error().description)};

  if (forgets_system_events)
    warnings.emplace_back(
        R"(the management VPN gets no system events without "simulator": {"publishSystemEvents": true})");
  for (const std::string& warning : warnings) {
    if (router.log) router.log("warning: " + about_file(source_name, warning));
  }
  return {};
}

semp::ScriptReport SempService::run_script(const semp::Script& script) {
  RouterStore& store = parts_->store;
  const auto has_effect = [&](const semp::Path& object, std::string_view attribute) {
    if (attribute.empty()) return RouterStore::is_modelled(object.route());
    return std::ranges::count(store.modelled_attributes(object), attribute) > 0;
  };
  auto report = semp::run_script({store, has_effect, router::any_password}, script);
  auto& problems = parts_->router.script_problems;
  for (const auto& note : report.notes) {
    if (note.is_problem() && problems.size() < semp::max_script_notes) problems.push_back(note.text);
  }
  return report;
}

std::string SempService::export_config() {
  semp::Json document = semp::export_config(semp::fetch_from(parts_->store)).value();
  document["simulator"] = simulator_settings(parts_->router.settings());
  return semp::to_text(document, 2) + "\n";
}

std::vector<std::string> SempService::stored_only_settings() {
  auto settings = parts_->store.stored_only_settings();
  if (const std::string& name = parts_->router.settings().management_vpn;
      !name.empty() && !parts_->router.vpns.contains(name)) {
    settings.push_back(fmt::format("/system: managementMsgVpn (there is no VPN '{}')", name));
  }
  return settings;
}

std::optional<std::string> SempService::answer_on_bus(std::string_view vpn, std::string_view request) {
  const auto* found = router::find_in(parts_->router.vpns, vpn);
  if (found == nullptr || !found->settings().semp_over_bus_enabled || !found->settings().semp_over_bus_show_enabled) {
    return std::nullopt;
  }
  // A client sees its own VPN, and from the management VPN the whole broker (a guess).
  const bool manages = parts_->router.settings().management_vpn == vpn;
  const semp::User client{.global = manages ? semp::Level::read_only : semp::Level::none,
                          .vpn_exceptions = {{found->name, semp::Level::read_only}}};
  return semp::answer_v1(parts_->store, *parts_, client, request);
}

std::optional<std::string> SempService::answer_jndi(std::string_view vpn, std::string_view request) {
  const auto* found = router::find_in(parts_->router.vpns, vpn);
  if (found == nullptr || !found->settings().jndi_enabled) return std::nullopt;
  return answer_jndi_lookup(parts_->store, found->name, request);
}

// The store leaves out a value that equals the specification's default.
bool SempService::allows_any_origin() {
  return parts_->store.read(semp::Path::broker(semp::Api::config)).value("serviceSempCorsAllowAnyHostEnabled", true);
}

std::string SempService::client_certificate_authorities() {
  return authorities_in(parts_->store, "clientCertAuthorities");
}

std::string SempService::domain_certificate_authorities() {
  return authorities_in(parts_->store, "domainCertAuthorities");
}

}  // namespace smfsim::services
