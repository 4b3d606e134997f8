#include "semp/script.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>
#include <optional>

#include "protocol/text/encoding.hpp"
#include "semp/editor.hpp"
#include "semp/objects.hpp"
#include "semp/script_show.hpp"
#include "semp/script_values.hpp"

namespace smfsim::semp {
namespace script {
namespace {

using NoteKind = ScriptNote::Kind;

constexpr std::size_t max_nested_scripts = 8;
constexpr std::size_t max_sourced_lines = 1'000'000;
constexpr std::size_t max_output_bytes = std::size_t{32} << 20U;

std::size_t indent_of(std::string_view line) { return line.find_first_not_of(" \t\r"); }

std::string_view trimmed(std::string_view line) {
  line.remove_prefix(std::min(indent_of(line), line.size()));
  return line.substr(0, line.find_last_not_of(" \t\r") + 1);
}

bool is_command(std::string_view line) { return !trimmed(line).empty() && !trimmed(line).starts_with('!'); }

bool is_short_for(std::string_view word, std::string_view keyword, std::size_t least) {
  return word.size() >= least && keyword.starts_with(word);
}

bool is_exit(std::string_view word) { return is_short_for(word, "exit", 3); }
bool leaves_all_modes(std::string_view word) { return word == "end" || is_short_for(word, "home", 3); }

// The lines of one script, and how far they have been run.
struct Source {
  std::string name;
  std::string_view text;
  bool stops_on_error = false;
  std::vector<std::string_view> lines = split(text, '\n');
  std::size_t next = 0;  // Also the number of the line that is being run.

  // Passes the lines of a mode that is not followed, so that they cannot act on the mode around it. Indentation shows
  // them; without any, they reach to the next `exit` if the mode is `known`.
  void pass_mode(bool known) {
    const std::size_t depth = indent_of(lines[next - 1]);
    const auto first = std::find_if(lines.begin() + static_cast<std::ptrdiff_t>(next), lines.end(), is_command);
    const bool is_indented = first != lines.end() && indent_of(*first) > depth;
    if (!is_indented && !known) return;
    for (std::size_t at = next; at < lines.size(); ++at) {
      if (!is_command(lines[at])) continue;
      const auto word = trimmed(lines[at]);
      const bool is_outside = is_indented && indent_of(lines[at]) <= depth;
      if (leaves_all_modes(word) || (is_outside && !is_exit(word))) return;
      next = at + 1;
      if (is_exit(word) && (!is_indented || indent_of(lines[at]) <= indent_of(*first))) return;
    }
  }
};

class Interpreter {
 public:
  Interpreter(const ScriptTarget& target, const Script& script) : target_(target), script_(script) {}

  ScriptReport run() {
    sources_.push_back({script_.name, script_.text});
    while (!sources_.empty()) {
      Source& source = sources_.back();
      source.next < source.lines.size() ? run_line(source.lines[source.next++]) : sources_.pop_back();
    }
    if (untold_ > 0) report_.notes.push_back({untold_kind_, fmt::format("{}: {} more notes", script_.name, untold_)});
    return std::move(report_);
  }

 private:
  struct Frame {
    const Mode* mode;
    Path object;
  };

  enum class Verb : std::uint8_t { plain, create, negate };

  void note(NoteKind kind, std::string_view what, std::size_t line = 0) {
    constexpr std::array names = {"failed", "unknown", "skipped", "only stored", "warning"};
    Source& source = sources_.back();
    const auto text = fmt::format("{}:{}: {}: {}", source.name, line > 0 ? line : source.next,
                                  names.at(static_cast<std::size_t>(kind)), text::cut_utf8(what, 500));
    if (report_.notes.size() < max_script_notes) {
      report_.notes.push_back({kind, text::printable(text)});
    } else {
      ++untold_;
      untold_kind_ = std::min(untold_kind_, kind);
    }
    if (source.stops_on_error && kind <= NoteKind::unknown) source.next = source.lines.size();
  }

  void note_and_pass_mode(NoteKind kind, std::string what, bool known) {
    Source& source = sources_.back();
    const std::size_t line = source.next;
    source.pass_mode(known);
    if (source.next > line) what += fmt::format("; so are the lines of its mode, to line {}", source.next);
    note(kind, what, line);
  }

  void print(std::string_view text) {
    if (report_.output.size() < max_output_bytes) report_.output += text;
  }

  void run_line(std::string_view line) {
    if (script_.echoes && is_command(line)) print(text::printable(trimmed(line)) + '\n');
    if (trimmed(line).ends_with("ignore-already-exists") && trimmed(line).starts_with("! pragma:interpreter:")) {
      ignores_existing_ = !trimmed(line).ends_with(":no-ignore-already-exists");
    }
    if (!is_command(line)) return;
    const auto words = words_of(line);
    if (!words) return note(NoteKind::unknown, words.error().text);
    if (words->empty() || words->front().text.starts_with('!')) return;
    const std::string& first = words->front().text;
    if (is_exit(first)) return leave_modes(modes_.size() - 1);
    if (leaves_all_modes(first)) return leave_modes(first == "end" ? 2 : 1);
    if (first == "logout") return sources_.clear();
    Verb verb = first == "no" ? Verb::negate : Verb::plain;
    if (is_short_for(first, "create", 3)) verb = Verb::create;
    run_command(verb, std::span(*words).subspan(verb == Verb::plain ? 0 : 1));
  }

  void leave_modes(std::size_t kept) {
    while (modes_.size() > std::max<std::size_t>(kept, 1)) modes_.pop_back();
  }

  // What a mode does not know is tried in those around it [guess].
  void run_command(Verb verb, std::span<const Word> words) {
    std::optional<Reading> best;
    for (std::size_t depth = modes_.size(); depth > 0; --depth) {
      Reading reading = read_line(*modes_[depth - 1].mode, words, verb == Verb::negate);
      if (reading.problem.empty()) {
        if (const auto done = perform(verb, reading, depth); !done) note(NoteKind::failed, cause_of(done.error()));
        return;
      }
      if (!best || reading.words_understood > best->words_understood) best = std::move(reading);
    }
    note_and_pass_mode(NoteKind::unknown, words.empty() ? "the command is incomplete" : best.value().problem, false);
  }

  static std::string_view cause_of(const Error& error) {
    std::string_view cause = error.description;
    for (const std::string_view start : {"Problem with ", "POST: ", "PATCH: ", "DELETE: "}) {
      if (cause.starts_with(start)) cause.remove_prefix(start.size());
    }
    return cause;
  }

  Status perform(Verb verb, const Reading& reading, std::size_t depth) {
    std::vector<Frame> modes(modes_.begin(), modes_.begin() + static_cast<std::ptrdiff_t>(depth));
    for (const Step& step : reading.steps) {
      const Command& command = *step.end->command;
      const Verb its_verb = &step == &reading.steps.back() ? verb : Verb::plain;
      const Given given{step, reading.rest, its_verb == Verb::negate, script_};
      Path object = modes.back().object;
      if (command.does == Does::skip || command.does == Does::skip_mode) return skip(reading);
      if (command.does == Does::member) return change_list(given, object);
      // An MQTT session's queue is created as if it were an object.
      const bool is_wrongly_created = its_verb == Verb::create && command.does != Does::enter;
      if (command.does != Does::object && (is_wrongly_created || (given.is_negated && command.mode != nullptr))) {
        return Error{Code::not_allowed,
                     fmt::format("'{}' cannot be created or deleted", fmt::join(step.keywords, " "))};
      }
      if (command.does == Does::set) return set(given, object);
      if (command.does == Does::own) return run_own(given, object);
      if (command.does != Does::enter) {
        if (auto reached = reach(given, its_verb, object); !reached || given.is_negated) return reached;
      }
      modes.push_back({command.mode, std::move(object)});
    }
    modes_ = std::move(modes);
    return {};
  }

  Status skip(const Reading& reading) {
    std::vector<std::string_view> words;
    for (const Step& step : reading.steps) {
      words.insert(words.end(), step.keywords.begin(), step.keywords.end());
      if (step.keywords.empty()) words.insert(words.end(), step.values.begin(), step.values.end());
    }
    const bool is_mode = reading.steps.back().end->command->does == Does::skip_mode && reading.rest.empty();
    note_and_pass_mode(NoteKind::skipped, fmt::format("'{}' is not supported by smfsim", fmt::join(words, " ")),
                       is_mode);
    return {};
  }

  // Moves `object` to the one that the command names, and gives what that would be created with.
  static Result<Json> locate(const Given& given, Path& object) {
    const auto segments = split(given.step.end->command->arguments[0], '/');
    const Resource* resource = object.resource;
    for (const auto segment : segments) resource = resource->child(segment);
    auto body = object_of(given, resource->type());
    if (!body) return body;
    for (const auto segment : segments) {
      object = object.child(segment);
      if (!object.is_collection()) continue;
      for (const auto name : object.resource->key_names.words()) object.keys.back().push_back(body->value(name, ""));
    }
    return body;
  }

  Status reach(const Given& given, Verb verb, Path& object) {
    auto body = locate(given, object);
    if (!body) return body.error();
    if (verb == Verb::negate) return editor_.remove(object);
    if (verb == Verb::plain) return require_object(target_.store, object);
    if (ignores_existing_ && target_.store.exists(object)) return {};
    if (auto created = editor_.post(object.with_key({}), std::move(*body)); !created) return created.error();
    if (!target_.has_effect(object, {})) note(NoteKind::stored, object.text());
    return {};
  }

  // Each further word is another member.
  Status change_list(const Given& given, const Path& parent) {
    Step step = given.step;
    for (std::span<const Word> rest = given.rest;; rest = rest.subspan(1)) {
      Path member = parent;
      auto changed = reach({step, {}, false, script_}, given.is_negated ? Verb::negate : Verb::create, member);
      if (!changed || rest.empty()) return changed;
      step.values.back() = rest.front().text;
    }
  }

  Status set(const Given& given, Path object) {
    const auto& arguments = given.step.end->command->arguments;
    if (!arguments.empty() && arguments[0].starts_with('/')) object = object.child(arguments[0].substr(1));
    const Type& type = object.resource->type();
    const auto settings = settings_of(given, target_.store, type);
    if (!settings) return settings.error();
    const Json before = read_object(target_.store, object);
    if (before.is_null()) return require_object(target_.store, object);
    // SEMP wants some attributes together, which the CLI takes one at a time.
    Json body = *settings;
    for (const auto& setting : settings->items()) {
      for (const auto partner : type.find(setting.key())->rule().partners.words()) {
        if (before.contains(partner)) body.emplace(partner, before.at(partner));
      }
    }
    if (auto patched = editor_.patch(object, std::move(body)); !patched) return patched;
    // A dump repeats every default, and the object's own note has covered its settings.
    for (const auto& setting : settings->items()) {
      if (before.value(setting.key(), Json()) == setting.value() || !target_.has_effect(object, {})) continue;
      if (!target_.has_effect(object, setting.key())) note(NoteKind::stored, setting.key());
    }
    return {};
  }

  Status run_own(const Given& given, const Path& object) {
    const Step& step = given.step;
    const std::string_view name = step.end->command->arguments[0];
    const auto has = [&](std::string_view keyword) { return std::ranges::count(step.keywords, keyword) > 0; };
    if (name == "nothing") return {};
    if (given.is_negated) return Error{Code::not_allowed, "this command takes no 'no'"};
    if (name == "source") return source(step.values[0], has("stop-on-error"));
    if (name == "show-queue") {
      print(show_queues(target_.store, step.values[0], has("message-vpn") ? step.values[1] : "*", has("detail")));
      return {};
    }
    note(NoteKind::warning,
         fmt::format("smfsim cannot read an aes-password, so '{}' takes any password", object.name()));
    return editor_.patch(object, {{"password", target_.any_password}});
  }

  Status source(const std::string& name, bool stops_on_error) {
    const auto file = script_.files.find(name);
    if (file == script_.files.end()) return Error{Code::not_found, fmt::format("there is no script '{}'", name)};
    if (sources_.size() == max_nested_scripts || sourced_lines_ > max_sourced_lines) {
      return Error{Code::not_allowed, "scripts run one another too deeply or too often"};
    }
    // By its text, since a file has many names. Going on would repeat every line until the limits above.
    if (std::ranges::count(sources_, std::string_view(file->second), &Source::text) > 0) {
      note(NoteKind::failed, fmt::format("the script '{}' is running already, so this one ends here", name));
      sources_.back().next = sources_.back().lines.size();
      return {};
    }
    sources_.push_back({name, file->second, stops_on_error});
    sourced_lines_ += sources_.back().lines.size();
    return {};
  }

  const ScriptTarget& target_;
  const Script& script_;
  const Caller admin_ = Caller::admin();
  const Editor editor_{target_.store, admin_};
  std::vector<Source> sources_;
  std::vector<Frame> modes_{{&first_mode(), Path::broker(Api::config)}};
  bool ignores_existing_ = false;
  std::size_t sourced_lines_ = 0;
  std::size_t untold_ = 0;
  NoteKind untold_kind_ = NoteKind::warning;
  ScriptReport report_;
};

}  // namespace
}  // namespace script

ScriptReport run_script(const ScriptTarget& target, const Script& script) {
  return script::Interpreter(target, script).run();
}

std::map<std::string, bool> files_named_in(std::string_view text) {
  std::map<std::string, bool> names;
  for (const auto line : split(text, '\n')) {
    const auto words = script::words_of(script::is_command(line) ? line : "");
    for (std::size_t at = 1; words && at < words->size(); ++at) {
      const std::string& before = (*words)[at - 1].text;
      for (const std::string_view keyword : {"script", "file", "certificate-file", "server-certificate"}) {
        if (script::is_short_for(before, keyword, 1)) names.emplace((*words)[at].text, keyword == "script");
      }
    }
  }
  return names;
}

}  // namespace smfsim::semp
