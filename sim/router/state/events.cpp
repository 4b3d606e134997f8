#include "sim/router/state/events.hpp"

#include <algorithm>

#include "protocol/text/encoding.hpp"

namespace smfsim::router {
namespace {

// Publishing an event can raise another (a log queue fills up). The once-until-cleared rules end such chains; this is
// the backstop.
constexpr unsigned max_event_depth = 8;

// A refused request can name anything. The longest that is valid is a selector.
constexpr std::size_t max_field_bytes = 2000;

std::string_view within_limit(std::string_view field) {
  return field.size() > max_field_bytes ? text::cut_utf8(field, max_field_bytes) : field;
}

// An event's own fields, and then those of its subject.
class AllFields {
 public:
  AllFields(const event::Fields& own, std::string_view router_name, const Subject& subject) : views(own, most_added) {
    add("routerName", router_name);
    if (const Vpn* vpn = subject.vpn) {
      add("vpnId", vpn->id);
      add("vpnName", vpn->name);
    }
    if (const Endpoint* endpoint = subject.endpoint) {
      of_endpoint_ = describe_endpoint(endpoint->kind, endpoint->name, endpoint->durable);
      for (const auto& [name, value] : of_endpoint_) add(name, value);
    }
    if (const Client* client = subject.client) add_client(*client);
  }
  AllFields(const AllFields&) = delete;
  AllFields& operator=(const AllFields&) = delete;

  event::FieldViews views;

 private:
  static constexpr std::size_t most_added = 16;

  void add(std::string_view name, std::string_view value) { views.add(name, value); }
  void add(std::string_view name, std::uint64_t number) {
    views.add(name, numbers_.at(numbers_used_++) = std::to_string(number));
  }

  void add_client(const Client& client) {
    const Peer& peer = client.login.peer;
    add("clientId", client.id);
    add("clientName", within_limit(client.name));
    add("username", within_limit(client.username));
    add("sessionId", "N/A");
    add("clientAddr", peer.address);
    add("clientPort", peer.port);
    add("brokerAddr", peer.local_address);
    add("brokerPort", peer.local_port);
    add("sslVersion", peer.tls_version);
    add("sslCipher", peer.tls_cipher);
  }

  event::Fields of_endpoint_;
  std::array<std::string, 4> numbers_;
  std::size_t numbers_used_ = 0;
};

std::string render_for(const Subject& subject, event::Spec spec, const event::FieldViews& fields) {
  // The spool events of a whole VPN name it where they would name an endpoint [guess].
  constexpr std::string_view endpoint_words = "{endpointType} {endpointName}";
  const bool is_about_vpn = spec.scope == event::Scope::vpn && subject.vpn != nullptr;
  const auto at = is_about_vpn ? spec.text.find(endpoint_words) : std::string_view::npos;
  if (at == std::string_view::npos || fields.find("endpointName") != nullptr) return event::render(spec, fields);
  const std::string text = std::string(spec.text).replace(at, endpoint_words.size(), "{vpnName}");
  spec.text = text;
  return event::render(spec, fields);
}

// The VPN whose switches let the event onto its bus, if any.
Vpn* publishing_vpn(Router& router, const event::Event& event) {
  const bool is_system = event.scope == event::Scope::system;
  Vpn* vpn = find_in(router.vpns, is_system ? router.settings().management_vpn : event.vpn);
  if (vpn == nullptr) return nullptr;
  const EventPublishing& switches = vpn->settings().events;
  switch (event.scope) {
    case event::Scope::system: return router.settings().publish_system_events ? vpn : nullptr;
    case event::Scope::vpn: return switches.vpn ? vpn : nullptr;
    case event::Scope::client: return switches.client ? vpn : nullptr;
    case event::Scope::subscription: return switches.subscriptions != SubscriptionEvents::off ? vpn : nullptr;
  }
  return nullptr;
}

void log_event(Router& router, event::Event&& event) {
  for (const auto& sink : router.event_sinks) sink(event);
  router.journal.add(std::move(event));
}

event::Event make_event(const Router& router, event::Id id, const Subject& subject, event::Fields&& fields) {
  const event::Spec& spec = event::spec(id);
  for (auto& [name, value] : fields) {
    if (value.size() > max_field_bytes) value.resize(within_limit(value).size());
  }
  event::Event event{.time = router.wall_time(),
                     .severity = spec.severity,
                     .scope = spec.scope,
                     .name = std::string(spec.name),
                     .router = router.name(),
                     .tag = router.settings().system_event_tag};
  event.text = render_for(subject, spec, AllFields(fields, event.router, subject).views);
  if (spec.scope == event::Scope::system || subject.vpn == nullptr) return event;
  event.vpn = subject.vpn->name;
  event.tag = subject.vpn->settings().log_tag;
  if (spec.scope != event::Scope::vpn && subject.client != nullptr) event.client = subject.client->name;
  for (const auto& [name, value] : fields) {
    if (name == "subscribedTopic") event.subscription = value;
  }
  return event;
}

}  // namespace

void raise(Router& router, event::Id id, const Subject& subject, event::Fields fields) {
  raise(router, make_event(router, id, subject, std::move(fields)));
}

void raise(Router& router, event::Event event) {
  if (!router.publishes_events || publishing_vpn(router, event) == nullptr) return log_event(router, std::move(event));
  log_event(router, event::Event(event));
  if (router.event_depth >= max_event_depth) {
    return log_event(router, make_event(router, event::Id::system_logging_lost_events, {},
                                        {{"count", "1"}, {"reason", "Event Loop"}}));
  }
  router.world.defer([&router, event = std::move(event), depth = router.event_depth + 1] {
    Vpn* vpn = publishing_vpn(router, event);
    if (vpn == nullptr || !(vpn->settings().events.under_log || vpn->settings().events.under_sys)) return;
    router.event_depth = depth;
    router.publish_event(*vpn, event);
    router.event_depth = 0;
  });
}

void Raiser::operator()(event::Id id, event::Fields fields) const {
  if (!username.empty()) fields.emplace_back("username", username);
  raise(router, id, subject, std::move(fields));
}

std::string topic_of(const Router& router, const event::Event& event) {
  const Vpn* vpn = find_in(router.vpns, event.vpn);
  const auto mode = vpn == nullptr ? SubscriptionEvents::off : vpn->settings().events.subscriptions;
  const bool is_v1 = mode == SubscriptionEvents::v1 || mode == SubscriptionEvents::v1_not_on_disconnect;
  return topic_of(event, {}, is_v1 ? event::SubscriptionFormat::v1 : event::SubscriptionFormat::v2);
}

event::Fields describe_endpoint(EndpointKind kind, std::string_view name, bool durable) {
  return {{"endpointType", kind == EndpointKind::queue ? "Queue" : "Topic Endpoint"},
          {"endpointName", std::string(name)},
          {"durability", durable ? "Durable" : "Non-Durable"}};
}

[[gnu::flatten]] event::Fields with_figures(event::Fields fields, Figures figures) {
  fields.reserve(fields.size() + figures.size());
  for (const auto& [name, figure] : figures) fields.emplace_back(name, std::to_string(figure));
  return fields;
}

}  // namespace smfsim::router
