#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "protocol/text/encoding.hpp"
#include "semp/json_reader.hpp"
#include "sim/broker/core.hpp"

// Several brokers in one simulation, and redundant pairs.
namespace smfsim {
namespace {

// One broker's part of a config file.
struct ConfigPart {
  BrokerOptions options;
  semp::Json document;
  std::string source_name;
};

ConfigPart part_of(semp::Json entry, const router::RouterOptions& like, std::string_view source_name) {
  const auto name = entry.is_object() ? entry.value("routerName", semp::Json()) : semp::Json();
  if (!name.is_string() || !entry.value("redundant", semp::Json(false)).is_boolean()) {
    throw Error(fmt::format(R"({}: brokers: each is an object with a "routerName", and perhaps "redundant": true)",
                            source_name));
  }
  const BrokerOptions options{.router_name = name,
                              .version = router::to_string(like.version),
                              .scale = like.scale,
                              .redundancy = entry.value("redundant", false)};
  entry.erase("routerName");
  entry.erase("redundant");
  return {options, std::move(entry), fmt::format("{}: broker '{}'", source_name, options.router_name)};
}

// The first is for the broker that loads the file.
std::vector<ConfigPart> parts_of(std::string_view text, const router::RouterOptions& own,
                                 std::string_view source_name) {
  auto document = semp::read_document(text);
  if (!document) throw Error(text::printable(fmt::format("{}: {}", source_name, document.error().description)));
  const semp::Json others = document->value("brokers", semp::Json::array());
  if (!others.is_array()) throw Error(fmt::format("{}: brokers: expected a list, in [ ]", source_name));
  document->erase("brokers");
  std::vector<ConfigPart> parts;
  parts.push_back({{.router_name = own.name}, *std::move(document), std::string(source_name)});
  for (const semp::Json& entry : others) {
    ConfigPart part = part_of(entry, own, source_name);
    if (std::ranges::count(parts, part.options.router_name,
                           [](const ConfigPart& each) { return each.options.router_name; }) > 0)
      throw Error(part.source_name + ": that name is taken");
    parts.push_back(std::move(part));
  }
  return parts;
}

// Inside a step.
void load_part(detail::Core& core, ConfigPart part) {
  const auto loaded = core.semp.load_document(std::move(part.document), part.source_name);
  if (!loaded) throw Error(loaded.error().message);
}

// `real` is the part's broker, if that exists already.
void try_on_stand_in(const ConfigPart& part, detail::Core* real, std::string_view file_name) try {
  const Broker broker({.router_name = part.options.router_name,
                       .scale = real != nullptr ? real->router.options.scale : part.options.scale});
  detail::Core& stand_in = detail::Access::core_of(broker);
  if (real != nullptr) real->read([&] { stand_in.step([&] { stand_in.node.reset_to(real->node.configuration()); }); });
  stand_in.step([&] { load_part(stand_in, part); });
} catch (const Error& error) {
  const bool names_file = std::string_view(error.what()).starts_with(file_name);
  throw Error(names_file ? error.what() : part.source_name + ": " + error.what());
}

}  // namespace

void Broker::load_config_text(std::string_view text, std::string_view source_name) {
  auto parts = parts_of(text, core_->router.options, source_name);
  const auto known = broker_names();
  const auto is_known = [&](const ConfigPart& part) { return std::ranges::count(known, part.options.router_name) > 0; };
  // Each broker takes its own part wholly or not at all. With several, every part is tried first.
  if (parts.size() > 1) {
    for (const ConfigPart& part : parts)
      try_on_stand_in(part, is_known(part) ? broker(part.options.router_name).core_.get() : nullptr, source_name);
  }
  std::vector<detail::Core*> cores;
  cores.reserve(parts.size());
  for (const ConfigPart& part : parts)
    cores.push_back((is_known(part) ? broker(part.options.router_name) : add_broker(part.options)).core_.get());
  // One step, so that no bridge tries to connect before its far side is there.
  core_->step([&] {
    for (std::size_t index = 0; index < parts.size(); ++index) load_part(*cores[index], std::move(parts[index]));
  });
}

std::string Broker::export_config() const {
  return core_->read([&] {
    if (core_->peers.empty()) return core_->semp.export_config();
    auto whole = nlohmann::ordered_json::parse(core_->semp.export_config());
    for (const auto& peer : core_->peers) {
      const router::RouterOptions& options = peer->core_->router.options;
      nlohmann::ordered_json part{{"routerName", options.name}, {"redundant", options.is_redundant}};
      part.update(nlohmann::ordered_json::parse(peer->core_->semp.export_config()));
      whole["brokers"].push_back(std::move(part));
    }
    return whole.dump(2) + '\n';
  });
}

Broker& Broker::add_broker(const BrokerOptions& options) {
  detail::Core& first = *core_->first;
  std::unique_ptr<Broker> peer(new Broker(first.simulation.add_broker(options)));
  Broker& added = *peer;
  added.core_->first = &first;
  first.step([&] {
    first.harness.peers.push_back(&added.core_->harness);
    first.peers.push_back(std::move(peer));
    first.node.tell_mesh(services::Mesh::Change::configuration);
  });
  return added;
}

std::vector<std::string> Broker::broker_names() const {
  return core_->read([&] {
    std::vector<std::string> names{core_->first->router.options.name};
    for (const auto& peer : core_->first->peers) names.push_back(peer->core_->router.options.name);
    return names;
  });
}

Broker& Broker::broker(std::string_view router_name) const {
  return *core_->read([&] {
    if (core_->first->router.options.name == router_name) return core_->first->handle;
    for (const auto& peer : core_->first->peers) {
      if (peer->core_->router.options.name == router_name) return peer.get();
    }
    throw Error(fmt::format("there is no simulated broker named '{}'", router_name));
  });
}

void Broker::cut_link(const std::string& router_name) {
  core_->step([&] { detail::or_throw(core_->harness.set_link(router_name, false)); });
}

void Broker::mend_link(const std::string& router_name) {
  core_->step([&] { detail::or_throw(core_->harness.set_link(router_name, true)); });
}

bool Broker::has_mate() const { return core_->router.options.is_redundant; }

void Broker::failover(const FailoverOptions& options) {
  const router::Failover failover{options.downtime, options.switchover, options.lost_messages, options.lost_acks};
  core_->step([&] { detail::or_throw(core_->harness.fail_over(failover)); });
}

}  // namespace smfsim
