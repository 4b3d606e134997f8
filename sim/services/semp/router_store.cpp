#include "sim/services/semp/router_store.hpp"

#include <algorithm>
#include <array>

#include "semp/config_file.hpp"
#include "semp/objects.hpp"
#include "sim/services/semp/figures.hpp"
#include "sim/services/semp/model.hpp"
#include "sim/services/semp/stock.hpp"
#include "sim/services/semp/tier.hpp"

namespace smfsim::services {
namespace {

using semp::Json;
using semp::Path;
using semp::Status;
using semp::StoredObject;

// Objects and attributes that the router ignores but that have an effect elsewhere: on logins to SEMP, on JNDI
// look-ups, on TLS, on tokens and certificates, and on the ports that `serve` opens. They are kept like the stored
// ones.
struct Honoured {
  std::string_view route;
  std::string_view attributes;  // Empty for all.
  std::string_view more_attributes;
};

constexpr std::string_view of_any_oauth_profile =
    "enabled clientId clientRequiredType clientSecret clientValidateTypeEnabled endpointDiscovery "
    "endpointDiscoveryRefreshInterval endpointIntrospection endpointIntrospectionTimeout endpointJwks "
    "endpointJwksRefreshInterval endpointUserinfo endpointUserinfoTimeout issuer oauthRole "
    "resourceServerParseAccessTokenEnabled resourceServerRequiredAudience resourceServerRequiredIssuer "
    "resourceServerRequiredScope resourceServerRequiredType resourceServerValidateAudienceEnabled "
    "resourceServerValidateIssuerEnabled resourceServerValidateScopeEnabled resourceServerValidateTypeEnabled "
    "usernameClaimName";

constexpr auto honoured = std::to_array<Honoured>({
    {"",
     "oauthProfileDefault serviceSempCorsAllowAnyHostEnabled serviceSempSessionIdleTimeout "
     "serviceSempSessionMaxLifetime "
     "serviceHealthCheckListenPort serviceSempPlainTextListenPort serviceSempTlsListenPort "
     "serviceSmfCompressionListenPort serviceSmfPlainTextListenPort serviceSmfTlsListenPort "
     "serviceWebTransportPlainTextListenPort serviceWebTransportTlsListenPort"},
    {"certAuthorities", "certContent"},
    {"clientCertAuthorities", "certContent"},
    {"domainCertAuthorities", "certContent"},
    {"msgVpns", "authenticationOauthDefaultProfileName"},
    {"msgVpns/authenticationOauthProfiles", of_any_oauth_profile,
     "authorizationGroupsClaimName authorizationGroupsClaimStringFormat disconnectOnTokenExpirationEnabled "
     "mqttUsernameValidateEnabled"},
    {"msgVpns/authenticationOauthProfiles/clientRequiredClaims"},
    {"msgVpns/authenticationOauthProfiles/resourceServerRequiredClaims"},
    {"msgVpns/authorizationGroups", "orderAfterAuthorizationGroupName orderBeforeAuthorizationGroupName"},
    {"msgVpns/certMatchingRules"},
    {"msgVpns/certMatchingRules/attributeFilters"},
    {"msgVpns/certMatchingRules/conditions"},
    {"msgVpns/clientUsernames/attributes"},
    {"msgVpns/jndiConnectionFactories"},
    {"msgVpns/jndiQueues"},
    {"msgVpns/jndiTopics"},
    {"oauthProfiles", of_any_oauth_profile,
     "accessLevelGroupsClaimName accessLevelGroupsClaimStringFormat defaultGlobalAccessLevel "
     "defaultMsgVpnAccessLevel sempEnabled"},
    {"oauthProfiles/accessLevelGroups"},
    {"oauthProfiles/accessLevelGroups/msgVpnAccessLevelExceptions"},
    {"oauthProfiles/clientRequiredClaims"},
    {"oauthProfiles/defaultMsgVpnAccessLevelExceptions"},
    {"oauthProfiles/resourceServerRequiredClaims"},
    {"usernames"},
    {"usernames/msgVpnAccessLevelExceptions"},
});

const Honoured* find_honoured(std::string_view route) {
  const auto* found = std::ranges::find(honoured, route, &Honoured::route);
  return found == honoured.end() ? nullptr : found;
}

bool is_honoured(std::string_view route, std::string_view attribute) {
  const Honoured* row = find_honoured(route);
  if (row == nullptr) return false;
  const auto lists = [&](std::string_view names) { return std::ranges::count(semp::split(names, ' '), attribute) > 0; };
  return row->attributes.empty() || lists(row->attributes) || lists(row->more_attributes);
}

const Model* find_model(std::string_view route) {
  for (const auto models : {broker_models(), endpoint_models(), access_models(), group_models(), client_models(),
                            message_models(), open_protocol_models(), bridge_models()}) {
    if (const auto found = std::ranges::find(models, route, &Model::route); found != models.end()) return &*found;
  }
  return nullptr;
}

Place place_of(Node& node, const Path& path) {
  return {node, node.router, path, find_in(node.router.vpns, path.vpn())};
}

bool lacks_vpn(const Place& at) { return at.vpn == nullptr && at.path.route().starts_with("msgVpns/"); }

// The nearest object on a path that has a slot, and what is stored there.
class Keeper {
 public:
  Keeper(Node& node, Path path) : path_(std::move(path)) {
    const Model* model = find_model(path_.route());
    for (; model == nullptr || model->slot == nullptr || path_.is_collection(); model = find_model(path_.route())) {
      path_ = path_.parent();
    }
    if (const Place at = place_of(node, path_); !lacks_vpn(at)) slot_ = model->slot(at);
  }

  bool exists() const { return slot_ != nullptr; }
  std::size_t depth() const { return path_.keys.size(); }
  const StoredObject& stock() const { return stock_of(path_); }
  const StoredObject& view() const { return slot_->shared ? *slot_->shared : stock(); }
  StoredObject& edit() const {
    if (slot_->shared.use_count() != 1) slot_->shared = std::make_shared<StoredObject>(view());
    return *slot_->shared;
  }

 private:
  Path path_;
  const router::Stored* slot_ = nullptr;
};

// Subscriptions, flows and the like are the router's alone.
bool keeps_attributes(const Model& model) { return model.slot != nullptr || model.keys == nullptr; }

// A value that the router cannot hold, such as another router name, is stored and shown in place of the router's.
void keep_what_differs(const Json& modelled, const Json& given, Json& stored) {
  for (const auto& [name, value] : modelled.get_ref<const Json::object_t&>()) {
    stored.erase(name);
    if (given.at(name) != value) stored[name] = given.at(name);
  }
}

}  // namespace

Json RouterStore::read(const Path& object) {
  const Place at = place_of(node_, object);
  if (lacks_vpn(at)) return nullptr;
  const Model* model = find_model(object.route());
  Json attributes = model != nullptr ? model->read(at) : Json::object();
  if (!attributes.is_null() && object.resource->api == semp::Api::monitor)
    add_fixed_figures(attributes, *object.resource);
  if (attributes.is_null() || (model != nullptr && !keeps_attributes(*model))) return attributes;

  const Keeper keeper(node_, object);
  const StoredObject* stored = keeper.exists() ? keeper.view().find(object, keeper.depth()) : nullptr;
  if (stored == nullptr) return nullptr;
  attributes.update(stored->attributes);
  return attributes;
}

// Each request asks this of its object's parents, and reading one would gather all its figures.
bool RouterStore::exists(const Path& object) {
  if (object.route() == "msgVpns") return node_.router.vpns.contains(object.name());
  if (object.route() != "msgVpns/queues") return Store::exists(object);
  const Place at = place_of(node_, object);
  return !lacks_vpn(at) && at.endpoint() != nullptr;
}

std::vector<semp::Key> RouterStore::keys(const Path& collection, const semp::Range& range) {
  if (const Model* model = find_model(collection.route())) return model->keys(place_of(node_, collection), range);
  const Keeper keeper(node_, collection);
  return keeper.view().keys(collection, keeper.depth(), range);
}

std::size_t RouterStore::size(const Path& collection) {
  const Model* model = find_model(collection.route());
  if (model != nullptr && model->size != nullptr) return model->size(place_of(node_, collection));
  return keys(collection, {}).size();
}

Status RouterStore::write(const Path& object, const Json& all_attributes) {
  Json rest = semp::without_defaults(*this, object.resource->type(), all_attributes);
  if (record_ != nullptr) record_->push_back({object, rest});
  if (const Model* model = find_model(object.route())) {
    Place at = place_of(node_, object);
    at.from_file = source_ == Source::file;
    if (auto written = model->write(at, all_attributes); !written) return written;
    if (!keeps_attributes(*model)) return {};
    if (model->holds_every_value) {
      Json& modelled = modelled_[model];
      if (modelled.is_null()) modelled = model->read(place_of(node_, object));
      std::erase_if(rest.get_ref<Json::object_t&>(), [&](const auto& each) { return modelled.contains(each.first); });
    } else {
      keep_what_differs(model->read(place_of(node_, object)), all_attributes, rest);
    }
  }
  const Keeper keeper(node_, object);
  // Most endpoints store nothing, and then take no memory for it.
  const StoredObject* stored = keeper.view().find(object, keeper.depth());
  if (stored == nullptr || stored->attributes != rest)
    keeper.edit().make(object, keeper.depth()).attributes = std::move(rest);
  return {};
}

Status RouterStore::remove(const Path& object) {
  if (const Model* model = find_model(object.route())) return model->remove(place_of(node_, object));
  const Keeper keeper(node_, object);
  keeper.edit().erase(object, keeper.depth());
  return {};
}

Status RouterStore::act(const Path& action, const Json& arguments) {
  return perform_action(place_of(node_, action), arguments);
}

std::int64_t RouterStore::platform_default(const semp::Attribute& attribute) {
  const auto scale = node_.router.options.scale;
  const auto limits = router::profile_limits(scale);
  const auto name = *attribute.name;
  auto value = limits.connections.max;
  if (name == "maxKafkaBrokerConnectionCount") value = tier_of(scale).kafka_connections;
  if (name == "maxSubscriptionCount") value = limits.subscriptions.max;
  if (name == "maxTransactedSessionCount") value = router::vpn_limits(scale).transacted_sessions.max;
  if (name == "maxTransactionCount") value = limits.transactions.max;
  return std::min(static_cast<std::int64_t>(value), attribute.rule().max);
}

bool RouterStore::is_modelled(std::string_view route) {
  return find_model(route) != nullptr || find_honoured(route) != nullptr || is_modelled_action(route);
}

std::vector<std::string> RouterStore::modelled_attributes(const Path& object) {
  const Model* model = find_model(object.route());
  const Json modelled = model != nullptr ? model->read(place_of(node_, object)) : Json::object();
  std::vector<std::string> names;
  for (const auto& attribute : object.resource->type().attributes()) {
    const auto name = *attribute.name;
    if (attribute.is(semp::Is::identifying)) continue;
    if (modelled.contains(name) || is_honoured(object.route(), name)) names.emplace_back(name);
  }
  return names;
}

std::vector<std::string> RouterStore::stored_only_settings() {
  std::vector<std::string> lines;
  semp::walk_config(*this, [&](const Path& object) {
    const Keeper keeper(node_, object);
    const StoredObject* stored = keeper.view().find(object, keeper.depth());
    const StoredObject* stock = keeper.stock().find(object, keeper.depth());
    const std::string place = object.keys.empty() ? "/" : object.text();
    if (stock == nullptr && !is_modelled(object.route())) {
      lines.push_back(place);
      return false;
    }
    if (stored == nullptr) return true;
    const Json& usual = (stock != nullptr ? *stock : StoredObject::blank()).attributes;
    // Going back to a default counts too, where a fresh broker has another value.
    for (const auto& attribute : object.resource->type().attributes()) {
      const std::string name(*attribute.name);
      if (stored->attributes.value(name, Json()) != usual.value(name, Json()) && !is_honoured(object.route(), name)) {
        lines.emplace_back(place).append(": ").append(name);
      }
    }
    return true;
  });
  return lines;
}

}  // namespace smfsim::services
