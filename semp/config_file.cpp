#include "semp/config_file.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>
#include <optional>
#include <set>

#include "semp/described_rules.hpp"
#include "semp/editor.hpp"
#include "semp/objects.hpp"

namespace smfsim::semp {
namespace {

bool is_configurable(const Resource* resource) { return resource != nullptr && resource->has(Has::post | Has::patch); }

// Those that others refer to come first.
void put_in_order(std::vector<const Resource*>& children) {
  std::ranges::sort(children, {}, [](const Resource* child) {
    return std::pair(!child->segment().ends_with("Profiles"), child->segment());
  });
}

std::vector<const Resource*> configurable_children(const Resource& resource) {
  auto children = resource.children();
  std::erase_if(children, [](const Resource* child) { return !is_configurable(child); });
  put_in_order(children);
  return children;
}

// These show the objects of publishTopicExceptions and subscribeTopicExceptions a second time.
bool is_older_name(const Resource& resource) {
  return resource.segment() == "publishExceptions" || resource.segment() == "subscribeExceptions";
}

// A broker names its own objects with a leading '#'. So may users their queues, and the topics that they subscribe to.
bool is_brokers_own(const Path& object) {
  if (!object.name().starts_with('#')) return false;
  if (object.route() == "msgVpns/queues") {
    constexpr std::array prefixes = {"#P2P/",  "#cfgsync/", "#cluster:",   "#kafka/",
                                     "#mqtt/", "#pq/",      "#telemetry-", "#MSGVPN_"};
    return std::ranges::any_of(prefixes, [&](const char* prefix) { return object.name().starts_with(prefix); });
  }
  constexpr std::array<std::string_view, 5> named = {"msgVpns", "aclProfiles", "bridges", "clientProfiles",
                                                     "clientUsernames"};
  return std::ranges::find(named, object.resource->segment()) != named.end();
}

Error at(std::string_view place, const Error& error) {
  std::string_view cause = error.description;
  for (const std::string_view prefix : {"Problem with POST: ", "Problem with PATCH: ", "Problem with "}) {
    if (!cause.starts_with(prefix)) continue;
    cause.remove_prefix(prefix.size());
    break;
  }
  return {error.code, place.empty() ? std::string(cause) : fmt::format("{}: {}", place, cause)};
}

bool has_all(Json object, const Json& attributes) {
  const Json before = object;
  object.update(attributes);
  return object == before;
}

class Loader {
 public:
  Loader(Store& store, const Warn& warn) : editor_{.store = store, .caller = admin_, .from_file = true}, warn_(warn) {}

  Status load(const Json& document) {
    if (auto loaded = load_object(Path::broker(Api::config), document, ""); !loaded) return loaded;
    // Only now, since a rule may name an object that comes later in the file.
    for (const auto& [object, place] : to_check_) {
      const Json attributes = read_object(editor_.store, object);
      for (const Error& broken : broken_described_rules(editor_.store, object, nullptr, attributes)) {
        warn_(at(place, broken).description + "; a real broker would refuse this");
      }
    }
    return {};
  }

 private:
  // A backup by solconfig says beside its objects which broker it came from, and how its secrets are encrypted.
  Status take_backup_header(Json& attributes) {
    for (const char* name : {"sempVersion", "opaquePassword"}) {
      if (attributes.contains(name) && !attributes[name].is_string()) {
        return Error{Code::invalid_parameter, fmt::format("{}: value must be a string", name)};
      }
    }
    if (const auto password = attributes.value("opaquePassword", ""); !password.empty()) {
      cipher_.emplace(password, attributes.value("sempVersion", ""));
    }
    attributes.erase("sempVersion");
    attributes.erase("opaquePassword");
    return {};
  }

  void decrypt(const Type& type, Json& attributes, const std::string& place) const {
    if (!cipher_) return;
    for (const auto& attribute : type.attributes()) {
      const auto found = attributes.find(*attribute.name);
      if (!attribute.is(Is::opaque) || found == attributes.end() || !found->is_string()) continue;
      if (const auto secret = cipher_->open(found->get<std::string>())) {
        *found = *secret;
        continue;
      }
      attributes.erase(found);
      const Error left_out =
          problem(Code::invalid_parameter, *attribute.name, "left out, since smfsim cannot decrypt it");
      if (warn_) warn_(at(place, left_out).description);
    }
  }

  Status load_object(const Path& object, const Json& given, const std::string& place) {
    if (!given.is_object()) return at(place, {Code::invalid_parameter, "expected an object, in { }"});
    Json attributes = Json::object();
    std::vector<const Resource*> children;
    for (const auto& [name, value] : given.get_ref<const Json::object_t&>()) {
      const Resource* child = object.resource->type().find(name) == nullptr ? object.resource->child(name) : nullptr;
      if (is_configurable(child)) {
        children.push_back(child);
      } else {
        attributes[name] = value;
      }
    }
    put_in_order(children);
    if (object.keys.empty()) {
      if (auto taken = take_backup_header(attributes); !taken) return taken;
    }
    decrypt(object.resource->type(), attributes, place);
    if (warn_ && may_break_described_rules(object.route(), attributes)) to_check_.emplace_back(object, place);
    // A link's addresses can be added only while it is disabled.
    const bool enable_last = object.route() == "dmrClusters/links" && attributes.value("enabled", Json()) == true;
    if (enable_last) attributes["enabled"] = false;
    if (auto written = write(object, std::move(attributes)); !written) return at(place, written.error());

    for (const Resource* child : children) {
      const auto found = given.find(child->segment());
      const auto inner = fmt::format("{}{}{}", place, place.empty() ? "" : ".", child->segment());
      auto loaded = child->shape == Shape::single ? load_object(object.child(*child), *found, inner)
                                                  : load_collection(object.child(*child), *found, inner);
      if (!loaded) return loaded;
    }
    return enable_last ? editor_.patch(object, {{"enabled", true}}) : Status();
  }

  Status write(const Path& object, Json attributes) {
    if (editor_.store.exists(object)) {
      // Such as a subscription, which cannot be changed, but which an earlier file may have listed too.
      const bool is_as_wanted =
          !object.resource->has(Has::patch) && has_all(read_object(editor_.store, object), attributes);
      return is_as_wanted ? Status() : editor_.patch(object, std::move(attributes));
    }
    const auto created = editor_.post(object, std::move(attributes));
    return created ? Status() : created.error();
  }

  Status load_collection(const Path& collection, const Json& items, const std::string& place) {
    if (!items.is_array()) return at(place, {Code::invalid_parameter, "expected a list, in [ ]"});
    std::set<Key> seen;
    for (const Json& item : items) {
      auto inner = fmt::format("{}[{}]", place, seen.size());
      if (!item.is_object()) {
        const auto example = fmt::format(R"({{"{}": ...}})", collection.resource->key_names.words().front());
        return at(inner, {Code::invalid_parameter, "expected an object, such as " + example});
      }
      const auto key = key_from_body(*collection.resource, item);
      if (!key) return at(inner, key.error());
      inner = fmt::format("{}[{}]", place, to_text(fmt::format("{}", fmt::join(*key, ","))));
      if (!seen.insert(*key).second) return at(inner, {Code::already_exists, "listed twice"});
      const Path object = collection.with_key(*key);
      // A dump of a real broker lists these, and they cannot be changed.
      if (is_brokers_own(object) && editor_.store.exists(object)) continue;
      if (auto loaded = load_object(object, item, inner); !loaded) return loaded;
    }
    return {};
  }

  const Caller admin_ = Caller::admin();
  Editor editor_;
  const Warn& warn_;
  std::optional<OpaqueCipher> cipher_;
  std::vector<std::pair<Path, std::string>> to_check_;
};

// Turns an object's `data` into its part of the document. Its parents' keys follow from where it stands.
Status export_object(const Fetch& fetch, const Path& object, Json& data) {
  std::erase_if(data.get_ref<Json::object_t&>(), [&](const auto& member) {
    const Attribute* attribute = object.resource->type().find(member.first);
    return attribute == nullptr || attribute->is(Is::read_only);
  });
  for (const Resource* resource : configurable_children(*object.resource)) {
    if (is_older_name(*resource)) continue;
    const Path child = object.child(*resource);
    auto fetched = fetch(child);
    if (!fetched) return fetched.error();
    Json kept;
    if (fetched->is_object()) {
      kept = std::move(*fetched);
      if (auto exported = export_object(fetch, child, kept); !exported) return exported;
    } else {
      for (Json& item : *fetched) {
        Key key;
        for (const auto name : resource->key_names.words()) key.push_back(item.value(std::string(name), ""));
        const Path member = child.with_key(std::move(key));
        if (is_brokers_own(member)) continue;
        if (auto exported = export_object(fetch, member, item); !exported) return exported;
        kept.push_back(std::move(item));
      }
    }
    if (!kept.empty()) data[resource->segment()] = std::move(kept);
  }
  return {};
}

void walk_from(Store& store, const Path& object, const std::function<bool(const Path&)>& visit) {
  if (!visit(object)) return;
  for (const Resource* child : configurable_children(*object.resource)) {
    if (is_older_name(*child)) continue;
    auto keys = child->shape == Shape::single ? std::vector<Key>(1) : store.keys(object.child(*child), {});
    for (auto& key : keys) walk_from(store, object.child(*child, std::move(key)), visit);
  }
}

}  // namespace

void walk_config(Store& store, const std::function<bool(const Path&)>& visit) {
  walk_from(store, Path::broker(Api::config), visit);
}

Status apply_config(Store& store, const Json& document, const Warn& warn) { return Loader(store, warn).load(document); }

Result<Json> export_config(const Fetch& fetch) {
  const Path broker = Path::broker(Api::config);
  auto document = fetch(broker);
  if (!document) return document;
  if (document->is_null()) *document = Json::object();
  if (auto exported = export_object(fetch, broker, *document); !exported) return exported.error();
  return document;
}

Fetch fetch_from(Store& store) {
  return [&store](const Path& path) {
    if (!path.is_collection()) return Result<Json>(boost::system::in_place_value, read_object(store, path));
    Json items = Json::array();
    for (auto& key : store.keys(path, {})) items.push_back(read_object(store, path.with_key(std::move(key))));
    return Result<Json>(boost::system::in_place_value, std::move(items));
  };
}

}  // namespace smfsim::semp
