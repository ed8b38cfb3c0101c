#include "formats/json_input.hpp"

#include <limits>
#include <vector>

#include "base/text.hpp"

namespace formats {
namespace {

constexpr std::size_t deepest_nesting = 16;
constexpr std::size_t most_tokens = 8'000'000;

// A SAX handler that builds the document within our limits. The library's parser callback could check them too, but
// takes quadratic time on a list of objects.
class LimitedBuilder {
 public:
  LimitedBuilder(std::string_view text, JsonInput& document) : text_{text}, next_{&document} {}

  bool null() { return add(nullptr); }
  bool boolean(bool value) { return add(value); }
  bool number_integer(JsonInput::number_integer_t value) { return add(value); }
  bool number_unsigned(JsonInput::number_unsigned_t value) { return add(value); }
  bool number_float(double value, const std::string& /*spelling*/) { return add(value); }
  bool string(const std::string& value) { return add(value); }
  bool binary(const JsonInput::binary_t& value) { return add(value); }
  bool start_object(std::size_t /*size*/) { return open(JsonInput::object()); }
  bool start_array(std::size_t /*size*/) { return open(JsonInput::array()); }
  bool end_object() { return close(); }
  bool end_array() { return close(); }

  bool key(const std::string& name) {
    count_token();
    next_ = &(*open_.back())[name];
    return true;
  }

  [[noreturn]] bool parse_error(std::size_t bytes_read, const std::string& /*token*/,
                                const JsonInput::exception& error) const {
    if (dynamic_cast<const JsonInput::out_of_range*>(&error) != nullptr)
      throw base::ParseError{"a number in it is too large"};
    const auto before = text_.substr(0, bytes_read - 1);
    throw base::ParseError{fmt::format("line {} is not valid JSON", 1 + std::ranges::count(before, '\n'))};
  }

 private:
  bool add(JsonInput value) {
    if (!open_.empty() && open_.back()->is_array()) next_ = &open_.back()->emplace_back();
    *next_ = std::move(value);
    return true;
  }

  bool open(JsonInput empty) {
    if (open_.size() == deepest_nesting) throw base::ParseError{"it is nested more than 16 deep"};
    count_token();
    add(std::move(empty));
    open_.push_back(next_);
    return true;
  }

  bool close() {
    open_.pop_back();
    return true;
  }

  void count_token() {
    if (++tokens_ > most_tokens) throw base::ParseError{"it has more than 8 million lists, objects and keys"};
  }

  std::string_view text_;
  JsonInput* next_;
  std::vector<JsonInput*> open_;
  std::size_t tokens_ = 0;
};

}  // namespace

std::optional<int> number_field(const JsonInput& object, const std::string& name) {
  const auto number = field<double>(object, name);
  if (!number) return std::nullopt;
  if (*number < 0 || *number > std::numeric_limits<std::uint16_t>::max() || std::trunc(*number) != *number) {
    throw base::ParseError{fmt::format("\"{}\" must be a whole number from 0 to 65535", name)};
  }
  return static_cast<int>(*number);
}

JsonInput parse_json(std::string_view text) {
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff"))
    throw base::ParseError{"it is UTF-16; save it as UTF-8"};
  if (base::trim(text).empty()) throw base::ParseError{"it is empty"};
  JsonInput document;
  LimitedBuilder builder{text, document};
  JsonInput::sax_parse(text, &builder, JsonInput::input_format_t::json, true, true);
  return document;
}

const JsonInput& list_field(const JsonInput& object, const std::string& name) {
  if (object.contains(name) && object.at(name).is_array()) return object.at(name);
  throw base::ParseError{fmt::format("\"{}\" must be a list", name)};
}

void require_format(const JsonInput& document, const std::string& name, int version, std::string_view written_by) {
  if (!document.contains(name)) throw base::ParseError{fmt::format("it was not written by `{}`", written_by)};
  if (const int found = required(number_field(document, name), name); found == 0 || found > version) {
    throw base::ParseError{"its format is from a newer version of the exporter"};
  }
}

}  // namespace formats
