#include "semp/objects.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <nlohmann/json.hpp>
#include <utility>

namespace smfsim::semp {
namespace {

Json key_value(const Attribute& attribute, const std::string& text) {
  if (attribute.rule().kind != Kind::integer) return text;
  std::int64_t number = 0;
  const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), number);
  return failure == std::errc() && end == text.data() + text.size() ? Json(number) : Json(text);
}

void fill_defaults(Store& store, const Type& type, Json& object) {
  for (const auto& attribute : type.attributes()) {
    if (object.contains(*attribute.name)) continue;
    if (auto value = default_of(store, attribute); !value.is_null()) object[*attribute.name] = std::move(value);
  }
}

// The same as comparing with default_of(), which would have to build a text or an object.
bool is_default(Store& store, const Attribute& attribute, const Json& value) {
  if (const Type* nested = attribute.nested(); nested != nullptr && value.is_object()) {
    const auto has_default = [](const Attribute& member) { return member.is(Is::defaulted | Is::platform_defaulted); };
    return std::cmp_equal(value.size(), std::ranges::count_if(nested->attributes(), has_default)) &&
           without_defaults(store, *nested, value).empty();
  }
  if (value.is_string() && attribute.is(Is::defaulted) && attribute.rule().kind == Kind::string)
    return value.get_ref<const std::string&>() == *attribute.rule().default_text;
  return value == default_of(store, attribute);
}

char lower_case(char letter) { return static_cast<char>(std::tolower(static_cast<unsigned char>(letter))); }

// The name that the broker's CLI gives the object's mode: "rest-delivery-point".
std::string mode_of(const Resource& resource) {
  if (*resource.route == "msgVpns") return "message-vpn";
  std::string mode;
  for (const char letter : noun_of(resource)) {
    if (letter != lower_case(letter) && !mode.empty()) mode += '-';
    mode += lower_case(letter);
  }
  return mode;
}

}  // namespace

Json default_of(Store& store, const Attribute& attribute) {
  const Rule& rule = attribute.rule();
  if (const Type* nested = attribute.nested()) return defaults_of(store, *nested);
  if (attribute.is(Is::platform_defaulted)) return store.platform_default(attribute);
  if (!attribute.is(Is::defaulted)) return nullptr;
  if (rule.kind == Kind::string) return *rule.default_text;
  return rule.kind == Kind::boolean ? Json(rule.default_number != 0) : Json(rule.default_number);
}

Json defaults_of(Store& store, const Type& type) {
  Json::object_t object;
  for (const auto& attribute : type.attributes()) {
    if (auto value = default_of(store, attribute); !value.is_null())
      object.emplace_hint(object.end(), *attribute.name, std::move(value));
  }
  return object;
}

Json without_defaults(Store& store, const Type& type, const Json& attributes) {
  Json rest = Json::object();
  // Both are sorted by name.
  auto known = type.attributes().begin();
  const auto end = type.attributes().end();
  for (const auto& [name, value] : attributes.get_ref<const Json::object_t&>()) {
    int order = 1;
    while (known != end && (order = (*known->name).compare(name)) < 0) ++known;
    const Attribute* attribute = order == 0 ? &*known++ : nullptr;
    if (attribute == nullptr || !(attribute->is(Is::identifying) || is_default(store, *attribute, value)))
      rest[name] = value;
  }
  return rest;
}

Json identity_of(const Path& path) {
  Json identity = Json::object();
  const Resource* step = path.resource;
  for (auto key = path.keys.rbegin(); key != path.keys.rend(); ++key, step = step->parent()) {
    const auto names = step->key_names.words();
    for (std::size_t part = 0; part < key->size(); ++part) {
      identity[names[part]] = key_value(*step->type().find(names[part]), (*key)[part]);
    }
  }
  return identity;
}

Json read_object(Store& store, const Path& object) {
  Json attributes = store.read(object);
  if (attributes.is_null()) return attributes;
  attributes.update(identity_of(object));
  // Monitor objects repeat their configuration.
  if (const auto* configured = find_resource(Api::config, object.route())) {
    fill_defaults(store, configured->type(), attributes);
  }
  return attributes;
}

bool Store::exists(const Path& object) { return !read(object).is_null(); }

Status require_object(Store& store, const Path& object) {
  if (object.keys.empty() || store.exists(object)) return {};
  if (auto parent = require_object(store, object.parent()); !parent) return parent;
  if (object.keys.back().empty()) return no_match("object", object.resource->segment());
  // Recorded for a queue and a subscription, with the key as it stood in the URI. Other nouns follow those.
  std::string noun(noun_of(*object.resource));
  noun.front() = lower_case(noun.front());
  return no_match(noun, encode_key(object.keys.back()));
}

// Recorded for POST: of a queue, a topic endpoint and a delivery point in a missing VPN, and under a missing queue or
// delivery point. Other methods and objects follow those.
Status require_parents(Store& store, const Path& object, std::string_view method) {
  std::optional<Path> missing;
  for (const Path* at = &object; at->keys.size() > 1; at = &*missing) {
    Path parent = at->parent();
    if (store.exists(parent)) break;
    missing = std::move(parent);
  }
  if (!missing) return {};
  const auto collection = object.route().substr(0, object.route().find('/', std::string_view("msgVpns/").size()));
  const bool is_named =
      missing->route() == "msgVpns" && (collection == "msgVpns/queues" || collection == "msgVpns/topicEndpoints");
  const std::string mode = mode_of(*missing->resource);
  return problem(Code::not_found, method,
                 is_named ? fmt::format("Cannot enter mode for {} {}: not found.", mode, missing->name())
                          : fmt::format("Cannot enter {} mode: not found.", mode));
}

std::string to_text(const Json& value, int indent) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

std::string_view noun_of(const Resource& resource) {
  auto noun = *resource.type().name;
  if (resource.parent() != nullptr && noun.starts_with(*resource.parent()->type().name)) {
    noun.remove_prefix(resource.parent()->type().name.size);
  }
  return noun;
}

}  // namespace smfsim::semp
