#include "sim/services/control/message_json.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <limits>
#include <nlohmann/json.hpp>

#include "protocol/text/encoding.hpp"
#include "sim/router/core/message.hpp"
#include "sim/services/control/value_json.hpp"

namespace smfsim::services {
namespace {

namespace sdt = smf::sdt;
using smf::Envelope;
using smf::Metadata;
using smf::PayloadKind;

constexpr std::size_t max_json_depth = 3 * sdt::max_depth + 5;
constexpr std::size_t max_json_values = 1'000'000;
constexpr std::int64_t largest = std::numeric_limits<std::int64_t>::max();

// In the order of smf::DeliveryMode.
constexpr std::array<std::string_view, 3> modes{"non-persistent", "persistent", "direct"};

// The kinds of JMS message whose payload is plain bytes to us.
constexpr auto jms_kinds = std::to_array<std::pair<std::string_view, PayloadKind>>(
    {{"xml-text", PayloadKind::xml_text}, {"object", PayloadKind::object}, {"none", PayloadKind::none}});

constexpr auto envelope_flags = std::to_array<std::pair<const char*, bool Envelope::*>>({
    {"dmqEligible", &Envelope::dmq_eligible},
    {"elidingEligible", &Envelope::eliding_eligible},
    {"deliverToOne", &Envelope::deliver_to_one},
});

constexpr auto text_headers = std::to_array<std::pair<const char*, std::optional<std::string> Metadata::*>>({
    {"correlationId", &Metadata::correlation_id},
    {"applicationMessageId", &Metadata::application_message_id},
    {"applicationMessageType", &Metadata::application_message_type},
    {"senderId", &Metadata::sender_id},
    {"contentType", &Metadata::content_type},
    {"contentEncoding", &Metadata::content_encoding},
});

constexpr auto number_headers = std::to_array<std::pair<const char*, std::optional<std::int64_t> Metadata::*>>({
    {"sequenceNumber", &Metadata::sequence_number},
    {"senderTimestamp", &Metadata::sender_timestamp_ms},
    {"expiration", &Metadata::expiration_ms},
});

// Before parsing, since a value of two bytes takes fifty in memory. The parser finds what else is wrong.
void check_shape(std::string_view text) {
  std::vector<std::size_t> keys;  // Of each open object or array.
  std::size_t values = 0;
  bool in_string = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char next = text[at];
    if (next == '"') in_string = !in_string;
    if (in_string) {
      if (next == '\\') ++at;
      continue;
    }
    if (next == '{' || next == '[') keys.push_back(0);
    if (keys.empty()) continue;
    if (keys.size() > max_json_depth)
      throw BadJson(fmt::format("the JSON is nested more than {} deep", max_json_depth));
    if ((next == ',' || next == '{' || next == '[') && ++values > max_json_values)
      throw BadJson(fmt::format("the JSON has more than {} values", max_json_values));
    if (next == ':' && ++keys.back() > max_json_keys)
      throw BadJson(fmt::format("an object has more than {} keys: give a map as [key, value] pairs", max_json_keys));
    if (next == '}' || next == ']') keys.pop_back();
  }
}

void put_string(Json& object, const std::string& key, std::string_view bytes) {
  const auto is_binary = [](unsigned char c) { return c < ' ' && c != '\n' && c != '\r' && c != '\t'; };
  if (text::is_utf8(bytes) && std::ranges::none_of(bytes, is_binary)) {
    object[key] = bytes;
  } else {
    object[key + "Base64"] = text::to_base64(bytes);
  }
}

void put_unless_empty(Json& object, const std::string& key, std::string_view bytes) {
  if (!bytes.empty()) put_string(object, key, bytes);
}

void put_payload(Json& object, const smf::Content& content) {
  const PayloadKind kind = content.metadata.kind;
  if (kind == PayloadKind::text) return put_string(object, "text", content.payload);
  for (const auto& [name, jms_kind] : jms_kinds) {
    if (kind == jms_kind) object["jmsBody"] = name;
  }
  if (kind == PayloadKind::map || kind == PayloadKind::stream) {
    if (const auto value = sdt::decode(content.payload); value.has_value()) {
      if (const auto* map = std::get_if<sdt::Map>(&value->held)) return void(object["map"] = map_to_json(*map));
      if (std::holds_alternative<sdt::Stream>(value->held)) return void(object["stream"] = value_to_json(*value));
    }
  }
  put_unless_empty(object, "payload", content.payload);
}

// A null counts as absent.
std::optional<Json> take(Json& object, const std::string& key) {
  const auto found = object.find(key);
  if (found == object.end()) return std::nullopt;
  Json value = std::move(*found);
  object.erase(key);
  return value.is_null() ? std::nullopt : std::optional(std::move(value));
}

[[noreturn]] void refuse(std::string_view key, std::string_view expected) {
  throw BadJson(fmt::format("\"{}\" must be {}", key, expected));
}

void take_payload(Json& object, smf::Content& content) {
  int given = 0;
  const auto set = [&](PayloadKind kind, std::string payload) {
    if (++given > 1) throw BadJson(R"(give only one of "payload", "text", "map" and "stream")");
    content.metadata.kind = kind;
    content.payload = std::move(payload);
  };
  if (auto bytes = take_string(object, "payload")) set(PayloadKind::bytes, *std::move(bytes));
  if (auto text = take_string(object, "text")) set(PayloadKind::text, *std::move(text));
  if (const auto map = take(object, "map")) set(PayloadKind::map, sdt::encode({map_from_json(*map)}));
  if (const auto stream = take(object, "stream")) {
    if (!stream->is_array()) refuse("stream", "a list");
    set(PayloadKind::stream, sdt::encode(value_from_json(*stream)));
  }
  if (const auto name = take_string(object, "jmsBody")) {
    const auto* found = std::ranges::find(jms_kinds, *name, [](const auto& row) { return row.first; });
    if (found == jms_kinds.end()) refuse("jmsBody", "xml-text, object or none");
    content.metadata.kind = found->second;
  }
}

void take_destination(Json& object, Publication& publication) {
  const auto topic = take_string(object, "topic");
  const auto queue = take_string(object, "queue");
  if (topic.has_value() == queue.has_value()) throw BadJson(R"(give either "topic" or "queue")");
  publication.topic = topic ? *topic : smf::queue_topic(*queue);
  publication.envelope.to_queue = queue.has_value();
}

}  // namespace

Publication decode(const std::string& vpn, const router::Message& message) {
  return {vpn, std::string(message.topic()), message.envelope(), smf::decode_content(message.view())};
}

Json to_json(const Publication& publication) {
  const Envelope& envelope = publication.envelope;
  const Metadata& metadata = publication.content.metadata;
  Json object = Json::object();
  put_unless_empty(object, "vpn", publication.vpn);
  const auto queue = envelope.to_queue ? smf::queue_name_of(publication.topic) : std::nullopt;
  put_string(object, queue ? "queue" : "topic", queue.value_or(publication.topic));
  object["mode"] = modes.at(static_cast<std::size_t>(envelope.mode));
  if (envelope.ttl_ms != 0) object["ttlMs"] = std::min<std::uint64_t>(envelope.ttl_ms, largest);
  if (envelope.priority) object["priority"] = *envelope.priority;
  if (envelope.class_of_service != 0) object["classOfService"] = std::min(envelope.class_of_service + 1, 3);
  for (const auto& [key, flag] : envelope_flags) {
    if (envelope.*flag) object[key] = true;
  }
  for (const auto& [key, header] : text_headers) {
    if (metadata.*header) put_string(object, key, *(metadata.*header));
  }
  for (const auto& [key, header] : number_headers) {
    if (metadata.*header) object[key] = *(metadata.*header);
  }
  if (metadata.reply_to) object["replyTo"] = value_to_json({*metadata.reply_to});
  if (metadata.is_reply) object["isReply"] = true;
  if (!metadata.properties.empty()) object["properties"] = map_to_json(metadata.properties);
  put_unless_empty(object, "userData", publication.content.user_data);
  put_unless_empty(object, "xml", publication.content.xml);
  put_payload(object, publication.content);
  return object;
}

Publication take_publication(Json& object) {
  Publication publication{.vpn = take_string(object, "vpn").value_or("")};
  Envelope& envelope = publication.envelope;
  Metadata& metadata = publication.content.metadata;
  take_destination(object, publication);
  const auto* mode = std::ranges::find(modes, take_string(object, "mode").value_or("direct"));
  if (mode == modes.end()) refuse("mode", "direct, non-persistent or persistent");
  envelope.mode = static_cast<smf::DeliveryMode>(mode - modes.begin());
  envelope.ttl_ms = take_integer(object, "ttlMs", 0, largest).value_or(0);
  envelope.priority = take_integer(object, "priority", 0, 255);
  envelope.class_of_service = take_integer(object, "classOfService", 1, 3).value_or(1) - 1;
  for (const auto& [key, flag] : envelope_flags) envelope.*flag = take_boolean(object, key).value_or(false);
  for (const auto& [key, header] : text_headers) metadata.*header = take_string(object, key);
  for (const auto& [key, header] : number_headers) metadata.*header = take_integer(object, key, -largest - 1, largest);
  if (const auto reply_to = take(object, "replyTo")) {
    const auto value = value_from_json(*reply_to).held;
    if (const auto* topic = std::get_if<std::string>(&value)) metadata.reply_to = {*topic};
    if (const auto* destination = std::get_if<sdt::Destination>(&value)) metadata.reply_to = *destination;
    if (!metadata.reply_to) refuse("replyTo", R"(a topic, or {"queue": NAME})");
  }
  metadata.is_reply = take_boolean(object, "isReply").value_or(false);
  if (const auto properties = take(object, "properties")) metadata.properties = map_from_json(*properties);
  publication.content.user_data = take_string(object, "userData").value_or("");
  publication.content.xml = take_string(object, "xml").value_or("");
  take_payload(object, publication.content);
  return publication;
}

Json to_json(const event::Event& event, std::string_view topic) {
  Json object = Json::object();
  put_string(object, "event", event.name);
  object["severity"] = name_of(event.severity);
  object["scope"] = name_of(event.scope);
  put_string(object, "router", event.router);
  put_unless_empty(object, "vpn", event.vpn);
  put_unless_empty(object, "client", event.client);
  put_unless_empty(object, "subscription", event.subscription);
  put_unless_empty(object, "topic", topic);
  put_string(object, "text", event.text);
  return object;
}

event::Event take_event(Json& object) {
  event::Event event{.name = take_string(object, "event").value_or("")};
  if (event.name.empty()) refuse("event", "an event's name");
  const event::Spec* known = event::find_spec(event.name);
  const auto severity = event::parse_severity(
      take_string(object, "severity").value_or(known != nullptr ? std::string(name_of(known->severity)) : "INFO"));
  if (!severity) refuse("severity", "CRITICAL, ERROR, WARNING, NOTICE or INFO");
  // An event's name begins with its scope.
  const auto usual_scope =
      known != nullptr ? std::string(name_of(known->scope)) : event.name.substr(0, event.name.find('_'));
  const auto scope = event::parse_scope(take_string(object, "scope").value_or(usual_scope));
  if (!scope) refuse("scope", "SYSTEM, VPN, CLIENT or SUB");
  event.severity = *severity;
  event.scope = *scope;
  event.router = take_string(object, "router").value_or("");
  event.vpn = take_string(object, "vpn").value_or("");
  event.client = take_string(object, "client").value_or("");
  event.subscription = take_string(object, "subscription").value_or("");
  event.text = take_string(object, "text").value_or("");
  return event;
}

std::optional<std::string> take_string(Json& object, const std::string& key) {
  if (auto value = take(object, key)) {
    if (!value->is_string()) refuse(key, "a string");
    return std::move(value->get_ref<std::string&>());
  }
  const auto encoded = take(object, key + "Base64");
  if (!encoded) return std::nullopt;
  auto bytes = encoded->is_string() ? text::from_base64(encoded->get_ref<const std::string&>()) : std::nullopt;
  if (!bytes) refuse(key + "Base64", "base64");
  return bytes;
}

std::optional<std::int64_t> take_integer(Json& object, const std::string& key, std::int64_t least, std::int64_t most) {
  const auto value = take(object, key);
  if (!value) return std::nullopt;
  const bool whole = value->is_number_unsigned() ? std::in_range<std::int64_t>(value->get<std::uint64_t>())
                                                 : value->is_number_integer();
  if (whole && value->get<std::int64_t>() >= least && value->get<std::int64_t>() <= most)
    return value->get<std::int64_t>();
  if (most != largest) refuse(key, fmt::format("an integer from {} to {}", least, most));
  const bool is_too_large = value->is_number() && value->get<double>() >= static_cast<double>(largest);
  if (is_too_large || least == -largest - 1) refuse(key, "an integer that fits in 64 bits");
  refuse(key, fmt::format("an integer, {} or more", least));
}

std::optional<bool> take_boolean(Json& object, const std::string& key) {
  const auto value = take(object, key);
  if (value && !value->is_boolean()) refuse(key, "true or false");
  return value ? std::optional(value->get<bool>()) : std::nullopt;
}

std::optional<event::Time> take_time(Json& object, const std::string& key) {
  const auto text = take_string(object, key);
  const auto time = text ? event::parse_time(*text) : std::nullopt;
  if (text && !time) refuse(key, "a time such as 2025-03-04T09:15:00Z");
  return time;
}

void refuse_other_keys(const Json& object) {
  if (!object.empty()) throw BadJson(fmt::format("unknown key \"{}\"", text::printable(object.begin().key())));
}

Json parse_object(std::string_view text) {
  try {
    check_shape(text);
    auto object = Json::parse(text);
    if (!object.is_object()) throw BadJson("expected a JSON object");
    return object;
  } catch (const Json::parse_error& error) {
    throw BadJson(error.byte > text.size() ? "the JSON is cut short"
                                           : fmt::format("not valid JSON at byte {}", error.byte));
  } catch (const Json::out_of_range&) {
    throw BadJson("the JSON has a number that is too large");
  }
}

std::string dump(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

}  // namespace smfsim::services
