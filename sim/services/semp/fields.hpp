#pragma once

#include <cstdint>
#include <initializer_list>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

#include "semp/store.hpp"
#include "sim/services/node.hpp"

// Which SEMP attribute is which member of the router's settings. An attribute is modelled if it is named here, and
// otherwise only stored: reading, writing, strict mode and the reference page all go by these functions.
namespace smfsim::services {

// Copies each pair that it is shown, one way or the other.
class Fields {
 public:
  static Fields shown_in(semp::Json& attributes) { return {&attributes, nullptr}; }
  static Fields taken_from(const semp::Json& attributes) { return {nullptr, &attributes}; }

  void operator()(std::string_view name, bool& member) const;
  void operator()(std::string_view name, std::uint64_t& member) const;
  void operator()(std::string_view name, std::int64_t& member) const;
  void operator()(std::string_view name, std::string& member) const;
  void operator()(std::string_view name, router::Threshold& member) const;
  void operator()(std::string_view maximum, std::string_view threshold, router::Limit& member) const;

  // `words` are in the order of the values. Any other word gives the first value.
  template <class Choice>
  void operator()(std::string_view name, Choice& member, std::initializer_list<std::string_view> words) const {
    member = static_cast<Choice>(choose(name, static_cast<std::size_t>(member), words));
  }

 private:
  Fields(semp::Json* out, const semp::Json* in) : out_(out), in_(in) {}
  std::size_t choose(std::string_view name, std::size_t index, std::initializer_list<std::string_view> words) const;

  semp::Json* out_;
  const semp::Json* in_;
};

void pair_up(const Fields& field, router::BrokerSettings& settings);
void pair_up_system(const Fields& field, router::BrokerSettings& settings);
// What SEMP cannot say: the "simulator" member of a config file.
void pair_up_simulator(const Fields& field, router::BrokerSettings& settings);
void pair_up(const Fields& field, router::VpnSettings& settings);
void pair_up(const Fields& field, router::EndpointSettings& settings, router::EndpointKind kind);
void pair_up(const Fields& field, router::TemplateSettings& settings, router::EndpointKind kind);
void pair_up(const Fields& field, router::ProfileSettings& settings);
void pair_up(const Fields& field, router::UsernameSettings& settings);
void pair_up(const Fields& field, router::AclSettings& settings);
void pair_up(const Fields& field, router::ReplayLogSettings& settings);
void pair_up_session_queue(const Fields& field, router::EndpointSettings& settings);
void pair_up(const Fields& field, RetainCacheSettings& settings);
void pair_up(const Fields& field, RestConsumerSettings& settings);
void pair_up(const Fields& field, QueueBindingSettings& settings);
void pair_up(const Fields& field, RequestHeaderSettings& settings);

// The modelled attributes of those settings.
template <class Settings, class... More>
semp::Json shown(Settings settings, More... more) {
  semp::Json object;
  pair_up(Fields::shown_in(object), settings, more...);
  return object;
}

// Those settings with the attributes' values.
template <class Settings, class... More>
Settings changed_by(const semp::Json& attributes, Settings settings, More... more) {
  pair_up(Fields::taken_from(attributes), settings, more...);
  return settings;
}

}  // namespace smfsim::services
