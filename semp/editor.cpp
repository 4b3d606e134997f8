#include "semp/editor.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "protocol/text/encoding.hpp"
#include "semp/described_rules.hpp"
#include "semp/objects.hpp"
#include "semp/relations.hpp"
#include "semp/validate.hpp"

namespace smfsim::semp {
namespace {

const Json& value_in(const Json& object, std::string_view name) {
  static const Json absent;
  const auto found = object.find(name);
  return found == object.end() ? absent : *found;
}

Status require_target(Store& store, const Path& object, std::string_view method) {
  const auto parents = require_parents(store, object, method);
  return parents ? require_object(store, object) : parents;
}

// One POST, PUT or PATCH on its way to the store.
class Edit {
 public:
  Edit(const Editor& editor, std::string_view method, Path path, Json body)
      : editor_(editor),
        method_(method),
        path_(std::move(path)),
        type_(path_.resource->type()),
        body_(std::move(body)) {}

  Edit(const Edit&) = delete;
  Edit& operator=(const Edit&) = delete;
  ~Edit() { next_.clear(); }  // In half the time that its own destructor takes.

  Result<Path> run() {
    using Step = Status (Edit::*)();
    for (const Step step : {&Edit::decrypt, &Edit::check_attributes, &Edit::identify, &Edit::find_current,
                            &Edit::check_secret_partners, &Edit::compose, &Edit::check_against_others, &Edit::commit}) {
      if (auto done = (this->*step)(); !done) return attributed(std::move(done), method_).error();
    }
    return path_;
  }

 private:
  Status decrypt() {
    if (editor_.cipher == nullptr) return {};
    for (const auto& attribute : type_.attributes()) {
      const Json& value = value_in(body_, *attribute.name);
      if (!attribute.is(Is::opaque) || !value.is_string()) continue;
      const auto secret = editor_.cipher->open(value.get_ref<const std::string&>());
      if (!secret) {
        return problem(Code::invalid_parameter, *attribute.name,
                       "the value was not retrieved with this opaquePassword and SEMP version");
      }
      body_[*attribute.name] = *secret;
    }
    return {};
  }

  Status check_attributes() { return check_body(type_, body_, editor_.caller, Partners::readable); }

  Status identify() {
    if (path_.is_collection()) {
      auto key = key_from_body(*path_.resource, body_);
      if (!key) return key.error();
      path_.keys.back() = std::move(*key);
    }
    const Json identity = identity_of(path_);
    for (const auto& [name, value] : identity.get_ref<const Json::object_t&>()) {
      if (body_.emplace(name, value).first.value() == value) continue;
      return problem(Code::invalid_parameter, name, fmt::format("value must be {}, as in the URI", to_text(value)));
    }
    return {};
  }

  Status find_current() {
    const User& user = editor_.caller.user;
    if (!editor_.caller.may_read(path_) && !is_own_account()) return prohibited(method_);
    current_ = read_object(editor_.store, path_);
    if (method_ == "PATCH") return current_.is_null() ? require_target(editor_.store, path_, method_) : Status();
    if (method_ == "PUT" && !current_.is_null()) return {};

    // A key that came in the URI has not been checked yet.
    for (const auto name : path_.resource->key_names.words()) {
      if (!text::is_utf8(body_[name].get<std::string>())) return problem(Code::invalid_parameter, name, "not UTF-8");
      if (auto checked = check_value(*type_.find(name), body_[name]); !checked) return checked;
    }
    if (auto checked = check_required(type_, body_); !checked) return checked;
    if (!user.may(path_.resource->create, path_.vpn())) return prohibited(method_);
    return current_.is_null() ? require_parents(editor_.store, path_, method_) : already_exists();
  }

  // The wordings for VPNs, queues and subscriptions are the broker's. The rest follow the queue's.
  Error already_exists() const {
    const auto noun = noun_of(*path_.resource);
    const auto key = fmt::format("{}", fmt::join(path_.keys.back(), ","));
    if (path_.route() == "msgVpns") {
      return {Code::already_exists, fmt::format("Unable to create message VPN '{}': already exists.", key)};
    }
    return {Code::already_exists, noun == "Subscription" ? fmt::format("Subscription {} already exists.", key)
                                                         : fmt::format("{} '{}' already exists", noun, key)};
  }

  // What was read can be sent back without the secrets that go with it. The vendor's tests do so with a VPN whose
  // replication username is empty; that it holds for any value that stays as it is, is a guess.
  Status check_secret_partners() {
    if (editor_.from_file) return {};
    for (const auto& attribute : type_.attributes()) {
      if (attribute.rule().partners.size == 0 || !body_.contains(*attribute.name)) continue;
      const Json before =
          current_.is_null() ? default_of(editor_.store, attribute) : value_in(current_, *attribute.name);
      if (!attribute.is(Is::write_only) && value_in(body_, *attribute.name) == before) continue;
      if (auto checked = check_partners(type_, attribute, body_, Partners::all); !checked) return checked;
    }
    return {};
  }

  bool is_own_account() const {
    return editor_.caller.user.has_account && path_.route() == "usernames" && path_.name() == editor_.caller.user.name;
  }

  bool may_write(const Attribute& attribute) const {
    const User& user = editor_.caller.user;
    // The specification lets anyone change a management password. That must mean their own.
    if (path_.route() == "usernames" && *attribute.name == "password" && !current_.is_null()) {
      return is_own_account() || user.global == Level::admin;
    }
    const Access needed = attribute.rule().write;
    return (needed.global == Level::never && current_.is_null()) || user.may(needed, path_.vpn());
  }

  // Whether a PUT that leaves the attribute out returns it to its default.
  bool put_resets(const Attribute& attribute) const {
    if (attribute.is(Is::constant) || !editor_.caller.knows(attribute) || !may_write(attribute)) return false;
    if (!attribute.is(Is::write_only) || (attribute.is(Is::opaque) && editor_.cipher != nullptr)) return true;
    return std::ranges::any_of(attribute.rule().partners.words(), [&](std::string_view name) {
      const Attribute& partner = *type_.find(name);
      const auto mutual = partner.rule().partners.words();
      return !partner.is(Is::write_only) && std::ranges::find(mutual, *attribute.name) != mutual.end() &&
             !body_.contains(name) && value_in(current_, name) != default_of(editor_.store, partner);
    });
  }

  Status compose() {
    next_ = current_.is_null() ? defaults_of(editor_.store, type_) : current_;
    for (const auto& attribute : type_.attributes()) {
      const Json& given = value_in(body_, *attribute.name);
      if (attribute.is(Is::identifying)) {
        next_[*attribute.name] = given;
      } else if (attribute.is(Is::read_only)) {
        continue;
      } else if (!given.empty()) {
        if (auto taken = take(attribute, given); !taken) return taken;
      } else if (method_ == "PUT" && !current_.is_null() && put_resets(attribute)) {
        next_[*attribute.name] = default_of(editor_.store, attribute);
        if (next_[*attribute.name].is_null()) next_.erase(*attribute.name);
      }
    }
    return {};
  }

  Status take(const Attribute& attribute, const Json& given) {
    Json& value = next_[*attribute.name];
    Json wanted = given;
    if (const Type* nested = attribute.nested()) {
      // What is given displaces what it conflicts with: a threshold is in percent or in values, never both.
      wanted = method_ == "PATCH" ? value : defaults_of(editor_.store, *nested);
      for (const auto& member : given.items()) {
        for (const auto rival : nested->find(member.key())->rule().conflicts.words()) wanted.erase(rival);
      }
      wanted.update(given);
    }
    // Repeating a value is no change, but must not become a way to guess a secret.
    if (wanted == value && (!attribute.is(Is::write_only) || current_.is_null())) return {};
    if (attribute.is(Is::constant) && !current_.is_null()) {
      return problem(Code::invalid_parameter, *attribute.name, "value cannot change once the object is created");
    }
    if (!may_write(attribute)) return prohibited(method_);
    value = std::move(wanted);
    return {};
  }

  Status check_against_others() {
    const auto writable = [&](const Attribute& attribute) { return may_write(attribute); };
    if (std::ranges::none_of(type_.attributes(), writable) && !current_.is_null()) return prohibited(method_);
    if (auto checked = check_relations(editor_.store, path_, current_, next_); !checked) return checked;
    if (editor_.from_file) return {};
    const auto broken = broken_described_rules(editor_.store, path_, current_, next_);
    return broken.empty() ? Status() : broken.front();
  }

  // Some attributes change only while their object is disabled. For most, the broker disables it for a moment.
  Status commit() {
    // The broker's own objects cannot change, but can be written back. For others, a write makes a service try again.
    const bool may_be_own = path_.resource->shape == Shape::collection && path_.name().starts_with('#');
    if (may_be_own && next_ == current_) return {};
    Json paused;
    for (const auto& attribute : type_.attributes()) {
      if (attribute.rule().enablers.size == 0 || current_.is_null()) continue;
      if (value_in(current_, *attribute.name) == value_in(next_, *attribute.name)) continue;
      for (const auto enabler : attribute.rule().enablers.words()) {
        if (value_in(current_, enabler) != true || value_in(next_, enabler) != true) continue;
        if (attribute.is(Is::fixed_while_enabled) && !editor_.from_file) {
          return problem(Code::not_allowed, *attribute.name, fmt::format("Not Allowed: {} must be false", enabler));
        }
        if (paused.is_null()) paused = next_;
        paused[enabler] = false;
      }
    }
    if (paused.is_null()) return editor_.store.write(path_, next_);
    if (auto written = editor_.store.write(path_, paused); !written) return written;
    auto resumed = editor_.store.write(path_, next_);
    if (resumed) return resumed;
    const auto restored = editor_.store.write(path_, current_);
    return restored ? resumed : restored;
  }

  const Editor& editor_;
  std::string_view method_;
  Path path_;
  const Type& type_;
  Json body_;
  Json current_;  // Null for a new object.
  Json next_;
};

Status without_value(const Result<Path>& result) { return result ? Status() : result.error(); }

}  // namespace

Status attributed(Status status, std::string_view method) {
  if (status) return status;
  const Error error = status.error();
  const bool stands_alone = error.code == Code::not_found || error.code == Code::missing_parameter;
  if (stands_alone || error.description.starts_with("Problem with ")) return status;
  return problem(error.code, method, error.description);
}

Result<Key> key_from_body(const Resource& collection, const Json& body) {
  if (auto checked = check_required(collection.type(), body); !checked) return checked.error();
  Key key;
  for (const auto name : collection.key_names.words()) {
    const Json value = body.contains(name) ? body.at(name) : Json("");
    if (auto checked = check_value(*collection.type().find(name), value); !checked) return checked.error();
    key.push_back(value.get<std::string>());
  }
  return key;
}

Result<Path> Editor::post(const Path& collection, Json body) const {
  return Edit(*this, "POST", collection, std::move(body)).run();
}

Status Editor::put(const Path& object, Json body) const {
  return without_value(Edit(*this, "PUT", object, std::move(body)).run());
}

Status Editor::patch(const Path& object, Json body) const {
  return without_value(Edit(*this, "PATCH", object, std::move(body)).run());
}

Status Editor::remove(const Path& object) const {
  if (!caller.user.may(object.resource->remove, object.vpn())) return prohibited("DELETE");
  if (auto found = require_target(store, object, "DELETE"); !found) return found;
  // Taking away a global level needs as much as giving it.
  if (caller.user.global != Level::admin && store.read(object).value("globalAccessLevel", "none") != "none") {
    return prohibited("DELETE");
  }
  auto checked = check_removal(store, object);
  return attributed(checked ? store.remove(object) : checked, "DELETE");
}

}  // namespace smfsim::semp
