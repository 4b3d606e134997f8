#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "protocol/event/catalog.hpp"

// An event's text, from its template and its fields.
namespace smfsim::event {

// Fields that are held elsewhere. Of two with one name, the first counts.
class FieldViews {
 public:
  // `room` is for those that will be added.
  explicit FieldViews(const Fields& fields, std::size_t room = 0);

  void add(std::string_view name, std::string_view value);
  [[nodiscard]] const std::string_view* find(std::string_view name) const;

 private:
  std::vector<std::pair<std::string_view, std::string_view>> fields_;
  // A long event has some seventy fields. Each gets a one-byte mark, so that finding it is mostly one memchr.
  std::string marks_;
};

// A field that is not given is 0 inside a group of statistics, and empty elsewhere.
std::string render(const Spec& spec, const FieldViews& fields);
inline std::string render(const Spec& spec, const Fields& fields) { return render(spec, FieldViews(fields)); }

// The fields of the text that are not given, once each and in order. With no fields: all that the text has.
std::vector<std::string_view> missing_fields(const Spec& spec, const Fields& fields);

}  // namespace smfsim::event
