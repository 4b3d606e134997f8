#include "sim/cli/served.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/case_conv.hpp>
#include <nlohmann/json.hpp>

#include "protocol/event/words.hpp"
#include "sim/broker/core.hpp"
#include "sim/broker/urls.hpp"
#include "sim/cli/support.hpp"
#include "sim/platform/system.hpp"

namespace smfsim::cli {
namespace {

using Json = nlohmann::ordered_json;

struct Credential {
  const char* key;
  const char* variable;
  const char* value;
};

// Those of a stock broker.
constexpr auto credentials = std::to_array<Credential>({
    {"vpn", "SMFSIM_VPN", "default"},
    {"username", "SMFSIM_USERNAME", "default"},
    {"password", "SMFSIM_PASSWORD", ""},
    {"adminUsername", "SMFSIM_ADMIN_USERNAME", "admin"},
    {"adminPassword", "SMFSIM_ADMIN_PASSWORD", "admin"},
});

BrokerOptions broker_options(const ServeOptions& options, const Served::Log& log) {
  BrokerOptions broker{.clock = options.clock == "manual" ? ClockMode::manual : ClockMode::real, .log = log};
  broker.router_name = options.router_name.value_or(broker.router_name);
  broker.version = options.broker_version.value_or(broker.version);
  broker.scale = options.scale.value_or(broker.scale);
  broker.seed = options.seed.value_or(broker.seed);
  broker.redundancy = options.redundancy;
  return broker;
}

EndpointOptions queue_of(std::string_view text) {
  EndpointOptions queue{.name = std::string(event::take_until(text, "="))};
  while (!text.empty()) queue.subscriptions.emplace_back(event::take_until(text, ","));
  return queue;
}

// The broker's usual ports, unless the config file has others.
Ports configured_ports(Broker& broker) {
  const auto settings = Json::parse(broker.semp("GET", "/SEMP/v2/config/").body).at("data");
  Ports ports;
  for (const services::Door& door : services::doors()) {
    if (!door.belongs_to_vpn()) ports.*detail::port_member(door) = settings.at(door.port_attribute);
  }
  return ports;
}

// Under `explore`, a test may have started a broker of its own instead.
bool has_been_used(const Broker& broker) {
  detail::Core& core = detail::Access::core_of(broker);
  return core.read([&] {
    const router::Router& router = core.router;
    return router.last_ids.client > 0 || router.last_ids.message > 0 || router.journal.requests_refused() > 0;
  });
}

// What fails --strict.
std::vector<std::string> offences_of(const Broker& broker) {
  std::vector<std::string> offences;
  for (const Finding& finding : broker.conduct()) {
    if (finding.kind == "unsupported" || finding.kind == "script") offences.push_back(finding.text);
  }
  for (const std::string& name : broker.broker_names()) {
    for (const auto& setting : broker.broker(name).stored_only_settings())
      offences.push_back("this setting is only stored, and has no effect: " + setting);
  }
  return offences;
}

// The usual ports are the first broker's, so another takes free ones unless the config file gives it its own.
Ports ports_beside(Broker& broker, Broker& first) {
  Ports ports = configured_ports(broker);
  Broker stock;
  for (const Ports& taken : {configured_ports(stock), configured_ports(first)}) {
    for (const services::Door& door : services::doors()) {
      if (!door.belongs_to_vpn() && ports.*detail::port_member(door) == taken.*detail::port_member(door))
        ports.*detail::port_member(door) = 0;
    }
  }
  return ports;
}

Json json_of(const Served::Addresses& addresses) {
  Json json = detail::json_of(addresses.urls, addresses.mate_urls);
  if (!addresses.urls.ca_file.empty()) json["caFile"] = addresses.urls.ca_file.string();
  return json;
}

std::string ready_text(const std::vector<Served::Addresses>& brokers) {
  Json ready{{"pid", platform::process_id()}};
  for (const Credential& credential : credentials) ready[credential.key] = credential.value;
  ready.update(json_of(brokers.front()));
  for (const auto& broker : brokers) {
    if (brokers.size() > 1) ready["brokers"][broker.name] = json_of(broker);
  }
  return ready.dump(2) + '\n';
}

}  // namespace

Served::Served(const ServeOptions& options, bool ephemeral, const Log& log)
    : strict_(options.strict),
      trial_folder_(options.trial_folder),
      broker_(std::in_place, broker_options(options, log)),
      ready_file_(options.ready_file) {
  start_logs(options);
  if (!options.config_of_keys.empty()) broker_->load_config_text(options.config_of_keys, "the environment keys");
  for (const auto& file : options.configs) broker_->load_config(file);
  for (const auto& file : options.scripts) {
    const std::string output = broker_->run_script(file);
    for (std::string_view rest = output; !rest.empty();) log(event::take_until(rest, "\n"));
  }
  for (const auto& queue : options.queues) add_queue(queue);
  if (!options.management_vpn.empty()) broker_->set_management_vpn(options.management_vpn);
  broker_->mark_start();
  if (!options.faults.empty()) broker_->faults().load(options.faults);
  if (options.chaos_seed) broker_->faults().start_chaos(*options.chaos_seed);
  if (!trial_folder_.empty()) trial_.emplace(trial_folder_, *broker_);
  for (const std::string& name : broker_->broker_names()) listen(name, options, ephemeral);
  if (options.oauth) broker_->mark_start();  // With the issuer's profile, which needed the port.
  // Only now, so that a second broker started by mistake does not empty the first one's recording.
  if (!options.record.empty()) {
    recording_ =
        broker_->record({options.record, options.record_match, options.anonymize.enabled, options.anonymize.names});
  }
  ready_file_.write(ready_text(brokers_), log);
}

void Served::listen(const std::string& name, const ServeOptions& options, bool ephemeral) try {
  Broker& broker = broker_->broker(name);
  const Ports ports = ephemeral          ? Ports()
                      : brokers_.empty() ? configured_ports(broker)
                                         : ports_beside(broker, *broker_);
  const Urls urls = broker.listen({options.bind, ports, options.tls, options.tls_certificate, options.tls_key,
                                   !ephemeral, options.allowed_hosts, options.broker_pace, options.control_token,
                                   options.oauth, options.standby_answers});
  brokers_.push_back({name, urls, broker.has_mate() ? broker.mate_urls() : Urls()});
} catch (const PortUnavailable& error) {
  throw std::runtime_error(fmt::format("{}; --ephemeral takes free ports", error.what()));
}

std::vector<std::string> Served::environment() const {
  std::map<std::string, std::string, std::less<>> ours{{"SMFSIM_CA_FILE", urls().ca_file.string()},
                                                       {"SMFSIM_OAUTH_URL", urls().oauth},
                                                       {trial_folder_variable, trial_folder_}};
  for (const services::Door& door : services::doors()) {
    const std::string name = boost::to_upper_copy(std::string(door.name));
    ours[fmt::format("SMFSIM_{}_URL", name)] = urls().*detail::url_member(door);
    ours[fmt::format("SMFSIM_MATE_{}_URL", name)] = brokers_.front().mate_urls.*detail::url_member(door);
  }
  for (const Credential& credential : credentials) ours[credential.variable] = credential.value;
  std::vector<std::string> environment;
  for (const auto& entry : platform::environment()) {
    if (std::string_view rest = entry; !ours.contains(event::take_until(rest, "="))) environment.push_back(entry);
  }
  for (const auto& [name, value] : ours) {
    if (!value.empty() || name == "SMFSIM_PASSWORD") environment.push_back(fmt::format("{}={}", name, value));
  }
  return environment;
}

Served::Ending Served::finish(int status) {
  std::string verdict = findings(status != 0 && (!trial_ || has_been_used(*broker_)));
  const auto offences = strict_ ? offences_of(*broker_) : std::vector<std::string>();
  for (const auto& offence : offences) verdict += note_line("--strict: " + offence);
  bool failed = !offences.empty();

  if (trial_) trial_->report(*broker_);
  ready_file_.remove();
  broker_->flush_logs();
  broker_.reset();  // First, so that the recording has the events of its end.
  try {
    if (recording_) recording_->stop();
  } catch (const Error& error) {
    verdict += note_line(error.what());
    failed = true;
  }
  for (const auto& line : recording_ ? recording_->not_anonymized() : std::vector<std::string>())
    verdict += note_line(line);
  return {status == 0 && failed ? 1 : status, verdict};
}

std::string Served::findings(bool explains) const {
  std::string text;
  const std::string explanation = explains ? broker_->explain() : "";
  for (std::string_view rest = explanation; !rest.empty();) text += note_line(event::take_until(rest, "\n"));
  for (const Finding& finding : broker_->conduct()) {
    if (finding.kind != "setting" && finding.kind != "script" && !(strict_ && finding.kind == "unsupported"))
      text += note_line(fmt::format("{}: {}", finding.kind, finding.text));
  }
  if (const auto fired = broker_->faults().fired_by_chaos(); !fired.empty() && !trial_) {
    text += note_line("chaos did this; save the next line and give it to --faults to do the same again");
    text += to_json(fired) + '\n';
  }
  return text;
}

void Served::add_queue(const std::string& option) try {
  broker_->add_queue(queue_of(option));
} catch (const Refused& refused) {
  throw UsageError(fmt::format("--queue {}: {}", option, refused.what()));
}

void Served::start_logs(const ServeOptions& options) {
  if (!options.log_dir.empty())
    broker_->log_to_files({options.log_dir, options.log_max_bytes, options.log_files, options.log_subscriptions});
  const auto wants = [&](const char* facility) { return std::ranges::count(options.syslog_facilities, facility) > 0; };
  for (const auto& url : options.syslog)
    broker_->log_to_syslog({url, wants("event"), wants("system"), options.log_subscriptions});
}

}  // namespace smfsim::cli
