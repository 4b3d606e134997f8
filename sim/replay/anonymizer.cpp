#include "sim/replay/anonymizer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/predicate.hpp>
#include <span>
#include <utility>
#include <vector>

#include "protocol/event/fields.hpp"
#include "protocol/event/words.hpp"
#include "protocol/text/address.hpp"
#include "protocol/text/encoding.hpp"

namespace smfsim::replay {
namespace {

using event::is_number;
using event::take_until;
constexpr auto npos = std::string_view::npos;

// A name stands after `opening`, up to one of the `closing` characters.
struct Place {
  std::string_view opening;
  std::string_view closing;
};

constexpr auto user_places = std::to_array<Place>({{"username ", " ,"},
                                                   {"Username ", " ,"},
                                                   {"Username(", ")"},
                                                   {"APIuser('", "'"},
                                                   {"for user ", " "},
                                                   {"authentication for ", " "}});
constexpr auto host_places = std::to_array<Place>({{"Computer: '", "'"}, {" v:", " /),"}, {"/v:", " /),"}});
constexpr auto client_places = std::to_array<Place>({{"clientname ", " "}, {"name from ", " "}, {"name to ", " "}});

// The names in `text`, as views into it.
std::vector<std::string_view> names_at(std::string_view text, std::span<const Place> places) {
  std::vector<std::string_view> names;
  for (const auto& [opening, closing] : places) {
    for (auto rest = text; take_until(rest, opening), !rest.empty();)
      names.push_back(rest.substr(0, rest.find_first_of(closing)));
  }
  return names;
}

std::vector<std::string_view> users_in(const event::Event& event) {
  const std::string_view text = event.text;
  if (event.scope == event::Scope::subscription) {
    // "... subscription username address managerClient managerUsername managerAddress"
    auto rest = text;
    take_until(rest, fmt::format("{} {} ", event.name, event.subscription));
    const auto user = event::take_word(rest);
    rest = rest.substr(0, rest.rfind(' '));
    return {user, rest.substr(rest.rfind(' ') + 1)};
  }
  auto names = names_at(text, user_places);
  // "... for user name (account)"
  if (event.name.starts_with("SYSTEM_AUTHENTICATION") && text.ends_with(')') && event::contains(text, "(")) {
    const auto account = text.substr(text.rfind('(') + 1);
    names.push_back(account.substr(0, account.size() - 1));
  }
  return names;
}

// As operating systems name personal computers.
bool looks_like_computer(std::string_view name) {
  const auto has = [&](const char* part) { return boost::icontains(name, part); };
  const auto ends = [&](const char* part) { return boost::iends_with(name, part); };
  return std::ranges::any_of(std::array{"macbook", "laptop", "desktop-", "thinkpad", "mac-mini", "-imac", "-mbp"},
                             has) ||
         std::ranges::any_of(std::array{"-pc", ".local", ".lan", ".home"}, ends);
}

// The client libraries make up names of the form host/process id/..., and applications often use the host's too.
std::string_view host_in_client_name(std::string_view name) {
  std::string_view rest = name;
  const auto first = take_until(rest, "/");
  if (is_number(take_until(rest, "/")) && !rest.empty()) return first;
  while (!name.empty()) {
    if (const auto level = take_until(name, "/"); looks_like_computer(level)) return level;
  }
  return {};
}

// Rewrites each longest run of characters that `belongs` accepts.
template <class Belongs, class Rewrite>
std::string rewrite_runs(std::string_view text, Belongs belongs, Rewrite rewrite) {
  std::string out;
  for (const auto* at = text.begin(); at != text.end();) {
    const auto* start = std::find_if(at, text.end(), belongs);
    out.append(at, start);
    at = std::find_if_not(start, text.end(), belongs);
    out += rewrite(std::string_view(start, at), std::string_view(out));
  }
  return out;
}

bool is_address(std::string_view text) { return text.size() > 2 && text::is_ip_address(text); }

}  // namespace

Anonymizer::Anonymizer(std::span<const std::string> further_names) {
  for (const std::string& name : further_names) {
    if (!name.empty()) names_.add(name, "name");
  }
}

void Anonymizer::learn_host(std::string_view name) {
  if (!name.empty() && !is_number(name) && !is_address(name)) names_.add(name, "host");
}

void Anonymizer::learn_user(std::string_view name) {
  // Every broker has these.
  if (!name.empty() && name != "-" && name != "default" && !name.starts_with('#')) names_.add(name, "user");
}

void Anonymizer::learn(const Record& record) {
  const auto* logged = std::get_if<EventRecord>(&record);
  if (logged == nullptr) {
    const auto& message = std::get<MessageRecord>(record).message;
    const auto& metadata = message.content.metadata;
    learn_host(host_in_client_name(metadata.sender_id.value_or("")));
    for (const auto& topic : {message.topic, metadata.reply_to ? metadata.reply_to->name : ""}) {
      for (const auto host : names_at(topic, host_places)) learn_host(host);
    }
    return;
  }
  const event::Event& event = logged->event;
  learn_host(event.router);
  learn_host(host_in_client_name(event.client));
  for (const auto client : names_at(event.text, client_places)) learn_host(host_in_client_name(client));
  for (const auto host : names_at(event.text, host_places)) learn_host(host);
  for (const auto user : users_in(event)) learn_user(user);
}

// From 198.18.0.0/15, which is set aside for tests.
std::string Anonymizer::address_for(std::string_view address) {
  const std::size_t number = addresses_.size() + 1;
  const auto stand_in = fmt::format("198.{}.{}.{}", 18 + number / 65536 % 2, number / 256 % 256, number % 256);
  return addresses_.try_emplace(std::string(address), stand_in).first->second;
}

std::string Anonymizer::without_addresses(std::string_view text) {
  const auto belongs = [](char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '.' || c == ':'; };
  return rewrite_runs(text, belongs, [&](std::string_view run, std::string_view before) {
    if (before.ends_with("ersion ") || before.ends_with("ersion(")) return std::string(run);  // 10.4.1.118
    // It may have a label before it, and a port or a full stop after.
    for (const std::size_t start : {std::size_t{0}, run.find(':') + 1}) {
      for (const std::size_t end : {run.rfind(':'), run.size(), run.find_last_not_of('.') + 1}) {
        if (end == npos || end <= start || !is_address(run.substr(start, end - start))) continue;
        return fmt::format("{}{}{}", run.substr(0, start), address_for(run.substr(start, end - start)),
                           run.substr(end));
      }
    }
    return std::string(run);
  });
}

void Anonymizer::scrub(std::string& text) {
  text = names_.replace_in(without_addresses(text));
  leftovers_.look_in(text);
}

// A longer or shorter name would break a binary format.
void Anonymizer::scrub_bytes(std::string& bytes) {
  const auto is_control = [](unsigned char c) { return c < ' ' && c != '\n' && c != '\r' && c != '\t'; };
  text::is_utf8(bytes) && std::ranges::none_of(bytes, is_control) ? scrub(bytes) : leftovers_.count_binary();
}

void Anonymizer::scrub(smf::sdt::Value& value) {
  if (auto* text = std::get_if<std::string>(&value.held)) scrub(*text);
  if (auto* bytes = std::get_if<smf::sdt::Bytes>(&value.held)) scrub_bytes(bytes->bytes);
  if (auto* destination = std::get_if<smf::sdt::Destination>(&value.held)) scrub(destination->name);
  if (auto* map = std::get_if<smf::sdt::Map>(&value.held)) scrub(*map);
  if (auto* stream = std::get_if<smf::sdt::Stream>(&value.held)) {
    for (auto& item : *stream) scrub(item);
  }
}

void Anonymizer::scrub(smf::sdt::Map& map) {
  for (auto& [key, value] : map) {
    scrub(key);
    scrub(value);
  }
}

void Anonymizer::scrub(services::Publication& message) {
  smf::Content& content = message.content;
  smf::Metadata& metadata = content.metadata;
  scrub(message.vpn);
  scrub(message.topic);
  if (metadata.reply_to) scrub(metadata.reply_to->name);
  for (auto* header : {&metadata.sender_id, &metadata.application_message_id, &metadata.application_message_type,
                       &metadata.correlation_id}) {
    if (*header) scrub(**header);
  }
  scrub(metadata.properties);
  scrub_bytes(content.xml);
  scrub_bytes(content.user_data);
  const bool is_structured = metadata.kind == smf::PayloadKind::map || metadata.kind == smf::PayloadKind::stream;
  auto structure = smf::sdt::decode(is_structured ? content.payload : "");
  if (!structure) return scrub_bytes(content.payload);
  scrub(*structure);
  content.payload = smf::sdt::encode(*structure);
}

void Anonymizer::scrub(EventRecord& record) {
  event::Event& event = record.event;
  // A name may be one of the catalog's own words, such as "client". Where the text is the catalog's, those stay.
  auto fields = fields_of(event);
  const event::Spec* known = event::find_spec(event.name);
  if (known != nullptr && render(*known, fields) == event.text) {
    for (auto& [name, value] : fields) {
      const bool is_figure = is_number(value) && !boost::iends_with(name, "name");
      if (!is_figure && !boost::iends_with(name, "version")) scrub(value);
    }
    event.text = render(*known, fields);
  } else {
    scrub(event.text);
  }

  for (std::string* name : {&event.router, &event.vpn, &event.client, &event.subscription}) scrub(*name);
  const std::string_view first_level = std::string_view(event.client).substr(0, event.client.find('/'));
  if (!first_level.empty() && first_level[0] != '#' && !names_.is_stand_in(first_level) && !is_address(first_level))
    leftovers_.add("client names", event.client);
  event.tag.clear();
  renew_topic(record);
}

void Anonymizer::apply(Record& record) {
  learn(record);
  auto* logged = std::get_if<EventRecord>(&record);
  logged != nullptr ? scrub(*logged) : scrub(std::get<MessageRecord>(record).message);
}

}  // namespace smfsim::replay
