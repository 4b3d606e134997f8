#include "protocol/event/rendering.hpp"

#include <algorithm>
#include <array>
#include <boost/container/small_vector.hpp>
#include <mutex>

namespace smfsim::event {
namespace {

char mark_of(std::string_view name) {
  return static_cast<char>(name.empty() ? 0 : (name.size() * 31) + name.front() + (name[name.size() / 2] << 2U));
}

struct Template {
  struct Piece {
    std::string_view literal;
    std::string_view field;
    std::string_view if_absent;
  };

  std::vector<Piece> pieces;
  std::string_view end;
};

Template parse_template(std::string_view text) {
  Template parsed;
  bool in_statistics = false;
  for (auto open = text.find('{'); open != std::string_view::npos; open = text.find('{')) {
    const auto close = text.find('}', open);
    const auto literal = text.substr(0, open);
    const auto field = text.substr(open + 1, close - open - 1);
    // The groups run from these words to the first named value, such as "), SslVersion(".
    if (literal.find("final statistics") != std::string_view::npos) {
      in_statistics = true;
    } else if (literal.starts_with("), ") && literal.ends_with('(')) {
      in_statistics = false;
    }
    const char* zero = field.starts_with("compressionRatio") ? "0.00" : "0";
    parsed.pieces.push_back({literal, field, in_statistics ? zero : ""});
    text.remove_prefix(close + 1);
  }
  parsed.end = text;
  return parsed;
}

// Each is parsed when it is first needed, so that the start pays for none.
const Template& catalog_template(Id id) {
  // Never destroyed: a user's static broker raises events as the program ends.
  static auto& templates = *new std::array<std::pair<std::once_flag, Template>, static_cast<std::size_t>(Id::count)>;
  auto& entry = templates.at(static_cast<std::size_t>(id));
  std::call_once(entry.first, [&] { entry.second = parse_template(spec(id).text); });
  return entry.second;
}

// Measured first, so that each piece is a plain copy.
[[gnu::flatten]] std::string fill(const Template& text, const FieldViews& fields) {
  boost::container::small_vector<std::string_view, 64> values(text.pieces.size());
  std::size_t size = text.end.size();
  for (auto value = values.begin(); const auto& piece : text.pieces) {
    const std::string_view* given = fields.find(piece.field);
    *value = given != nullptr ? *given : piece.if_absent;
    size += piece.literal.size() + (value++)->size();
  }
  std::string out(size, '\0');
  char* next = out.data();
  const auto put = [&](std::string_view part) { next += part.copy(next, part.size()); };
  for (auto value = values.begin(); const auto& piece : text.pieces) {
    put(piece.literal);
    put(*value++);
  }
  put(text.end);
  return out;
}

}  // namespace

[[gnu::flatten]] FieldViews::FieldViews(const Fields& fields, std::size_t room) {
  fields_.reserve(fields.size() + room);
  marks_.reserve(fields.size() + room);
  for (const auto& [name, value] : fields) add(name, value);
}

[[gnu::flatten]] void FieldViews::add(std::string_view name, std::string_view value) {
  fields_.emplace_back(name, value);
  marks_ += mark_of(name);
}

const std::string_view* FieldViews::find(std::string_view name) const {
  const std::string_view marks = marks_;
  const char mark = mark_of(name);
  for (auto at = marks.find(mark); at != std::string_view::npos; at = marks.find(mark, at + 1)) {
    if (fields_[at].first == name) return &fields_[at].second;
  }
  return nullptr;
}

std::string render(const Spec& spec, const FieldViews& fields) {
  if (spec.text.data() == event::spec(spec.id).text.data()) return fill(catalog_template(spec.id), fields);
  return fill(parse_template(spec.text), fields);
}

std::vector<std::string_view> missing_fields(const Spec& spec, const Fields& fields) {
  const FieldViews given(fields);
  std::vector<std::string_view> missing;
  for (const auto& piece : parse_template(spec.text).pieces) {
    if (given.find(piece.field) == nullptr && std::ranges::count(missing, piece.field) == 0)
      missing.push_back(piece.field);
  }
  return missing;
}

}  // namespace smfsim::event
