#include "sim/broker/urls.hpp"

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>
#include <stdexcept>

namespace smfsim {
namespace {

struct Members {
  std::string_view door;
  std::string Urls::* url;
  std::uint16_t Ports::* port = nullptr;
};

constexpr auto public_members = std::to_array<Members>({
    {"smf", &Urls::smf, &Ports::smf},
    {"smfc", &Urls::smfc, &Ports::smfc},
    {"smfs", &Urls::smfs, &Ports::smfs},
    {"ws", &Urls::ws, &Ports::ws},
    {"wss", &Urls::wss, &Ports::wss},
    {"mqtt", &Urls::mqtt},
    {"mqtts", &Urls::mqtts},
    {"mqttws", &Urls::mqttws},
    {"mqttwss", &Urls::mqttwss},
    {"rest", &Urls::rest},
    {"rests", &Urls::rests},
    {"amqp", &Urls::amqp},
    {"amqps", &Urls::amqps},
    {"semp", &Urls::semp, &Ports::semp},
    {"semps", &Urls::semps, &Ports::semps},
    {"health", &Urls::health, &Ports::health},
});

const Members& members_for(const services::Door& door) {
  const auto* found = std::ranges::find(public_members, door.name, &Members::door);
  if (found == public_members.end()) throw std::logic_error("a door has no member in Urls");
  return *found;
}

}  // namespace

std::string Urls::* detail::url_member(const services::Door& door) { return members_for(door).url; }

std::uint16_t Ports::* detail::port_member(const services::Door& door) { return members_for(door).port; }

nlohmann::ordered_json detail::json_of(const Urls& urls, const Urls& mate_urls) {
  nlohmann::ordered_json json{{"urls", nlohmann::ordered_json::object()}};
  for (const auto& [name, url] : urls.by_name()) json["urls"][name] = url;
  for (const auto& [name, url] : mate_urls.by_name()) json["mateUrls"][name] = url;
  return json;
}

std::vector<std::pair<std::string, std::string>> Urls::by_name() const {
  std::vector<std::pair<std::string, std::string>> named;
  for (const services::Door& door : services::doors()) {
    if (const std::string& url = this->*detail::url_member(door); !url.empty()) named.emplace_back(door.name, url);
  }
  if (!oauth.empty()) named.emplace_back("oauth", oauth);
  return named;
}

}  // namespace smfsim
