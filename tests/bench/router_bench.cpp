// The inner loops. Those with an argument must cost about the same at either size.
#include <benchmark/benchmark.h>
#include <fmt/format.h>
#include <malloc.h>

#include "sim/router/admin/stock_router.hpp"
#include "sim/router/messaging/flows.hpp"
#include "sim/router/messaging/publishing.hpp"
#include "sim/router/messaging/subscriptions.hpp"
#include "smfsim/broker.hpp"
#include "support/plain_link.hpp"

namespace smfsim {
namespace {

using namespace std::chrono_literals;

const std::string payload(100, 'x');
constexpr std::string_view topic_name = "#P2P/QUE/q";

void broker_life(benchmark::State& state) {
  for ([[maybe_unused]] auto pass : state) {
    Broker broker;
    broker.add_queue({.name = "billing", .subscriptions = {"orders/>"}});
    broker.publish("orders/eu/created", payload);
    if (broker.connect("worker").bind("billing").received().size() != 1) return state.SkipWithError("not delivered");
  }
}
BENCHMARK(broker_life);

// Topics are spread over all the subscriptions, and each matches one. Without `remembers`, each is as if it were new.
void routing(benchmark::State& state, bool remembers) {
  const std::int64_t size = state.range(0);
  router::World world;
  router::StockRouter router{world};
  router::Vpn& vpn = router.vpns.at("default");
  router::Endpoint& queue = **create_endpoint(vpn, router::EndpointKind::queue, "q", {});
  for (std::int64_t i = 0; i < size; ++i) {
    vpn.routes.subscriptions.add(topic::parse_subscription(fmt::format("shop/{}/*/{}/>", i / 1000, i % 1000))->filter,
                                 {&queue, router::Route::Kind::endpoint});
  }
  std::vector<std::string> topics(1000);
  for (std::string& name : topics) {
    const auto i = world.random.next() % size;
    name = fmt::format("shop/{}/eu/{}/created", i / 1000, i % 1000);
  }
  std::vector<router::Route> routes;
  for (std::size_t next = 0; [[maybe_unused]] auto pass : state) {
    const std::string& name = topics[next++ % topics.size()];
    routes.clear();
    if (!remembers) vpn.routes.subscriptions.match(name, routes);
    if ((remembers ? vpn.routes.recent.match(name).size() : routes.size()) != 1)
      return state.SkipWithError("not one match");
  }
}
BENCHMARK_CAPTURE(routing, known, true)->Arg(1000)->Arg(1'000'000);
BENCHMARK_CAPTURE(routing, new, false)->Arg(1000)->Arg(1'000'000);

struct Backlog {
  // One message a millisecond, so that one expires each millisecond too.
  Backlog(std::int64_t size, bool expires) : ttl_ms(expires ? size : 0) {
    for (std::int64_t i = 0; i < size; ++i) add();
  }

  void add() {
    world.advance_to(world.now() + 1ms);
    publish(vpn, nullptr, {.envelope = {.ttl_ms = ttl_ms}, .topic = topic_name, .body = payload});
    world.finish_step();
  }

  std::uint64_t ttl_ms;
  router::World world;
  router::StockRouter router{world};
  router::Vpn& vpn = router.vpns.at("default");
  router::Endpoint& queue = **create_endpoint(vpn, router::EndpointKind::queue, "q",
                                              {.ingress_enabled = true,
                                               .egress_enabled = true,
                                               .permission = router::Permission::consume,
                                               .respect_ttl = true});
};

void deliver_and_ack(benchmark::State& state) {
  Backlog backlog(state.range(0), false);
  test::PlainLink link;
  if (!link.log_in(backlog.router, {}, "")) return state.SkipWithError("the login was refused");
  router::Flow& flow = **router::bind(*link.client(), {.endpoint_name = "q", .window = 1});
  for ([[maybe_unused]] auto pass : state) {
    backlog.add();
    const auto delivery = std::get<router::Delivery>(link.take().value());
    link.grant(flow.id, {.received_up_to = delivery.sequence});
    link.settle(flow.id, delivery.message->id(), router::Outcome::accepted);
  }
  if (std::cmp_not_equal(backlog.queue.messages().size(), state.range(0))) state.SkipWithError("the depth changed");
}
BENCHMARK(deliver_and_ack)->Arg(1000)->Arg(1'000'000)->Iterations(500'000);

void expiry(benchmark::State& state) {
  Backlog backlog(state.range(0), true);
  for ([[maybe_unused]] auto pass : state) backlog.add();
  if (std::cmp_not_equal(backlog.queue.messages().size(), state.range(0))) state.SkipWithError("the depth changed");
}
BENCHMARK(expiry)->Arg(1000)->Arg(1'000'000)->Iterations(500'000);

void spool_memory(benchmark::State& state) {
  Backlog backlog(200'000, false);  // The journal is full by then.
  backlog.ttl_ms = 1'000'000'000;   // A deadline costs memory too.
  const auto before = mallinfo2().uordblks;
  for ([[maybe_unused]] auto pass : state) backlog.add();
  state.counters["overhead_bytes"] =
      (static_cast<double>(mallinfo2().uordblks - before) / static_cast<double>(state.iterations())) -
      static_cast<double>(payload.size() + topic_name.size());
}
BENCHMARK(spool_memory)->Iterations(500'000);

void reading_a_log(benchmark::State& state) {
  std::string log;
  for (int i = 0; std::cmp_less(log.size(), state.range(0)); ++i) {
    log += fmt::format(
        "2026-01-01T00:00:00.000+00:00 <local3.info> host event: CLIENT: CLIENT_CLIENT_OPEN_FLOW: shop app/{0} Client "
        "({0}) app/{0} "
        "username app Pub flow session flow name {0:032} (3), transacted session id -1, publisher id 43, last message "
        "id 0, window size 50\n",
        i);
  }
  for ([[maybe_unused]] auto pass : state) {
    for (auto reader = EventReader::of_text(log); reader.next();) {
    }
  }
  state.SetBytesProcessed(state.iterations() * static_cast<std::int64_t>(log.size()));
}
BENCHMARK(reading_a_log)->Arg(5'000'000)->Arg(50'000'000);

}  // namespace
}  // namespace smfsim
