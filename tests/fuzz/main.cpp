#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "fuzz/fuzz.hpp"
#include "protocol/text/encoding.hpp"
#include "sim/router/admin/administrator.hpp"
#include "sim/router/messaging/endpoints.hpp"
#include "sim/router/messaging/publishing.hpp"

namespace smfsim::fuzz {
namespace {

struct Target {
  std::string_view name;
  void (*run)(std::string_view input);
};

constexpr auto targets = std::to_array<Target>({{"smf", try_smf_session},
                                                {"mqtt", try_mqtt_session},
                                                {"amqp", try_amqp_session},
                                                {"rest", try_rest},
                                                {"semp", try_semp},
                                                {"control", try_control_api},
                                                {"config", try_config},
                                                {"script", try_script},
                                                {"token", try_token},
                                                {"logs", try_logs},
                                                {"sdt", try_sdt},
                                                {"selector", try_selector},
                                                {"topic", try_topic}});

const Target& chosen_target() {
  const char* given = std::getenv("SMFSIM_FUZZ_TARGET");  // NOLINT(concurrency-mt-unsafe): nothing sets it.
  const auto* found = std::ranges::find(targets, given != nullptr ? given : "", &Target::name);
  require(found != targets.end(), "SMFSIM_FUZZ_TARGET names a target: see scripts/fuzz");
  return *found;
}

}  // namespace

void require(bool holds, std::string_view claim, std::string_view detail) {
  if (holds) return;
  fmt::print(stderr, "not so: {}\n{}\n", claim, text::printable(detail));
  std::abort();
}

std::vector<std::string_view> pieces_of(std::string_view input) {
  constexpr std::string_view separator = "\n--\n";
  constexpr std::size_t max_pieces = 24;
  std::vector<std::string_view> pieces;
  while (pieces.size() < max_pieces) {
    const auto end = input.find(separator);
    pieces.push_back(input.substr(0, end));
    if (end == std::string_view::npos) break;
    input.remove_prefix(end + separator.size());
  }
  return pieces;
}

std::shared_ptr<detail::Core> make_broker() {
  static const int asked = setenv("SMFSIM_CHECK_INVARIANTS", "1", 0);  // NOLINT(concurrency-mt-unsafe): no threads.
  require(asked == 0, "the environment can be set");
  const BrokerOptions options{.log = [](std::string_view) {}};
  return std::make_shared<detail::Simulation>(options)->add_broker(options);
}

void move_clock(detail::Core& core, router::Duration duration) {
  step(core, [&] { core.router.world.advance_to(core.router.now() + duration); });
}

void furnish(detail::Core& core) {
  core.step([&] {
    router::Vpn& vpn = core.router.vpns.at("default");
    router::EndpointSettings settings;
    settings.ingress_enabled = settings.egress_enabled = settings.respect_ttl = true;
    settings.permission = router::Permission::remove;
    settings.max_redeliveries = 1;
    for (const char* name : {"q", "q1", "#DEAD_MSG_QUEUE"}) {
      require(create_endpoint(vpn, router::EndpointKind::queue, name, settings).has_value(), "a queue can be made");
    }
    for (int count = 0; count < 3; ++count) {
      publish(vpn, nullptr,
              {.envelope = {.mode = smf::DeliveryMode::persistent}, .topic = smf::queue_topic("q"), .body = "m"});
    }
  });
}

void check_nothing_is_left(detail::Core& core) {
  step(core, [&] {
    router::Administrator admin(core.router);
    admin.restart();
    for (auto& [name, vpn] : core.router.vpns) {
      for (const auto* endpoints : {&vpn.queues, &vpn.topic_endpoints}) {
        for (const auto& [endpoint_name, endpoint] : *endpoints) {
          require(endpoint.flows().empty(), "no flow outlives its client", endpoint_name);
          require(!endpoint.messages().empty() || endpoint.spool_bytes() == 0, "an empty endpoint uses no spool",
                  endpoint_name);
        }
      }
    }
    core.harness.reset();
    require(core.router.meters.spool_bytes.value == 0, "a broker that was reset uses no spool");
  });
}

}  // namespace smfsim::fuzz

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const auto& target = smfsim::fuzz::chosen_target();
  target.run({reinterpret_cast<const char*>(data), size});
  return 0;
}
