// What comes by HTTP, config files and CLI scripts. A piece is "METHOD TARGET", header lines, an empty line and a body.
#include <deque>
#include <nlohmann/json.hpp>

#include "fuzz/fuzz.hpp"
#include "protocol/event/words.hpp"
#include "protocol/rest/delivery.hpp"
#include "protocol/rest/mapping.hpp"
#include "protocol/text/encoding.hpp"
#include "semp/script.hpp"
#include "sim/replay/replay_routes.hpp"
#include "sim/services/rest/producer.hpp"

namespace smfsim::fuzz {
namespace {

// Beast has read the header by the time that a service sees it, so it has no control characters.
http::Request request_of(std::string_view piece, bool as_admin) {
  const auto line = [&] {
    std::string taken(event::take_until(piece, "\n"));
    std::erase_if(taken, [](unsigned char letter) { return letter < ' ' || letter == 0x7f; });
    return taken;
  };
  const std::string first = line();
  std::string_view target = first;
  http::Request request{.method = std::string(event::take_until(target, " ")), .secure = true};
  request.target = target;
  for (std::string header = line(); !header.empty(); header = line()) {
    std::string_view value = header;
    const std::string name(event::take_until(value, ": "));
    request.headers.emplace_back(name, value);
  }
  if (as_admin) request.headers.emplace_back("Authorization", "Basic YWRtaW46YWRtaW4=");
  request.body = piece;
  return request;
}

void check_response(const http::Response& response) {
  require(response.status >= 200 && response.status < 600 && response.status != 500, "the status is an answer");
  if (http::find_header(response.headers, "Content-Type") == "application/json")
    require(nlohmann::json::accept(response.body), "an answer that says it is JSON is", response.body);
}

void map_both_ways(const http::Request& request, rest::Mode mode) {
  std::ignore = rest::read_response({200, request.headers, request.body}, mode);
  const auto message = rest::read_request(request, mode);
  if (!message) return;
  std::ignore = to_request(message->envelope, message->content, mode);
  std::ignore = to_response(message->envelope, message->content, mode);
  std::ignore = rest::substitute(request.body, message->topic, message->content.metadata, mode == rest::Mode::gateway);
  std::ignore = rest::lists_status(request.body, 404);
}

}  // namespace

void try_rest(std::string_view input) {
  const auto broker = make_broker();
  detail::Core& core = *broker;
  furnish(core);
  auto session = services::make_rest_session(core.router, "default", {}, [](services::Ending) {});
  bool is_waiting = false;
  for (const std::string_view piece : pieces_of(input)) {
    const http::Request request = request_of(piece, false);
    for (const auto mode : {rest::Mode::messaging, rest::Mode::gateway}) map_both_ways(request, mode);
    if (std::exchange(is_waiting, true)) break;  // A connection has one request at a time.
    step(core, [&] {
      session->on_request(request, [&](const http::Response& response) {
        require(std::exchange(is_waiting, false), "a request has one answer");
        check_response({.status = response.status});
      });
    });
    move_clock(core, std::chrono::seconds(31));
  }
  step(core, [&] { session.reset(); });
  check_nothing_is_left(core);
}

// Paths, queries, cursors and bodies of v2; v1; and JNDI lookups.
void try_semp(std::string_view input) {
  const auto broker = make_broker();
  detail::Core& core = *broker;
  furnish(core);
  for (const std::string_view piece : pieces_of(input)) {
    const http::Request request = request_of(piece, true);
    if (request.target.find("/spec") != std::string::npos) continue;  // It reads no input, and takes seconds.
    step(core, [&] {
      check_response(core.semp.handle(request));
      if (request.target == "/SEMP") std::ignore = core.semp.answer_jndi("default", request.body);
    });
  }
  check_nothing_is_left(core);
}

void try_control_api(std::string_view input) {
  const auto broker = make_broker();
  detail::Core& core = *broker;
  furnish(core);
  replay::Tap tap(core.router);
  std::deque<std::function<void()>> later;
  services::ControlApi api(core.harness, [&](auto, auto task) { later.push_back(std::move(task)); });
  std::vector<services::Pending> waiting;
  replay::ReplayRoutes replays(api, core.router, tap);
  core.harness.before_reset.emplace_back([&] { replays.stop_all(); });
  for (const std::string_view piece : pieces_of(input)) {
    step(core, [&] { waiting.push_back(api.handle(request_of(piece, true), check_response)); });
    for (const auto& task : std::exchange(later, {})) step(core, task);
  }
  waiting.clear();
  later.clear();
  replays.stop_all();
  check_nothing_is_left(core);
}

void try_config(std::string_view input) {
  static const std::string stock = make_broker()->semp.export_config();
  const auto broker = make_broker();
  detail::Core& core = *broker;
  const auto loaded = core.step([&] { return core.semp.load_config(input, "input"); });
  if (!loaded) {
    // Most mutations only break the syntax, and an export is slow.
    const bool is_json = nlohmann::json::accept(input);
    return require(!is_json || core.semp.export_config() == stock, "a refused file changes nothing");
  }
  const auto again = make_broker()->semp.load_config(core.semp.export_config(), "the export");
  require(again.has_value(), "an export loads", again ? "" : again.error().message);
  check_nothing_is_left(core);
}

// A script, and the text of the files that it names.
void try_script(std::string_view input) {
  const auto pieces = pieces_of(input);
  if (!text::is_utf8(pieces.front())) return;  // The reader of files has decoded it.
  semp::Script script{.name = "input", .text = std::string(pieces.front()) + '\n', .echoes = true};
  for (const auto& [name, is_script] : semp::files_named_in(script.text)) {
    if (text::is_utf8(pieces.back())) script.files[name] = std::string(pieces.back()) + '\n';
  }
  const auto broker = make_broker();
  detail::Core& core = *broker;
  furnish(core);
  step(core, [&] {
    for (const semp::ScriptNote& note : core.semp.run_script(script).notes)
      require(note.text == text::printable(note.text), "a note is one line", note.text);
  });
  check_nothing_is_left(core);
}

}  // namespace smfsim::fuzz
