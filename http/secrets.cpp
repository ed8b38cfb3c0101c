#include "http/secrets.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <unordered_set>

#include "base/text.hpp"
#include "http/spellings.hpp"

namespace http {
namespace {

constexpr std::string_view mask_text = "***";
// A secret of a letter or two, such as a tenant's number, would leave no word of a message whole.
constexpr std::size_t shortest_within_words = 4;

// A server may quote a token in part, as when it cuts a long line short.
constexpr std::size_t shortest_fragment = 12;

using Letters = std::vector<std::vector<std::string>>;
using Range = std::pair<std::size_t, std::size_t>;

// It stops at the padding. Only OpenSSL has one to offer, and this layer does not link it.
std::string base64_decoded(std::string_view text) {
  constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string bytes;
  std::size_t bits = 0;
  std::size_t count = 0;
  for (const char digit : text.substr(0, text.find_first_not_of(digits))) {
    bits = bits << 6U | digits.find(digit);
    count += 6;
    if (count < 8) continue;
    count -= 8;
    bytes += static_cast<char>(bits >> count & 0xFFU);
  }
  return bytes;
}

// Where the longest spelling that begins at `start` ends, or else `start`. Every way to read the text is followed at
// once, as backtracking could take exponential time on a run of backslashes.
std::size_t end_of_match(const Letters& letters, std::string_view text, std::size_t start) {
  std::vector<std::size_t> ends{start};
  std::vector<std::size_t> next;
  for (const auto& spellings : letters) {
    next.clear();
    for (const auto from : ends) {
      for (const auto& spelling : spellings) {
        const auto to = from + spelling.size();
        if (text.substr(from).starts_with(spelling) && std::ranges::count(next, to) == 0) next.push_back(to);
      }
    }
    if (next.empty()) return start;
    std::swap(ends, next);
  }
  return std::ranges::max(ends);
}

bool is_within_word(std::string_view text, std::size_t start, std::size_t end) {
  const auto is_of_word = [](unsigned char letter) { return std::isalnum(letter) != 0; };
  return (start > 0 && is_of_word(static_cast<unsigned char>(text[start - 1]))) ||
         (end < text.size() && is_of_word(static_cast<unsigned char>(text[end])));
}

void add_matches(std::vector<Range>& found, const Letters& letters, std::string_view text) {
  std::array<bool, 256> may_start{};
  for (const auto& spelling : letters.front()) may_start.at(static_cast<unsigned char>(spelling.front())) = true;
  for (std::size_t start = 0; start < text.size(); ++start) {
    if (!may_start.at(static_cast<unsigned char>(text[start]))) continue;
    const auto end = end_of_match(letters, text, start);
    if (end > start && (letters.size() >= shortest_within_words || !is_within_word(text, start, end)))
      found.emplace_back(start, end);
  }
}

void add_fragments(std::vector<Range>& found, std::string_view secret, std::string_view text) {
  if (secret.size() <= shortest_fragment) return;
  std::unordered_set<std::string_view> fragments;
  for (std::size_t end = shortest_fragment; end <= secret.size(); ++end)
    fragments.insert(secret.substr(end - shortest_fragment, shortest_fragment));
  for (std::size_t end = shortest_fragment; end <= text.size(); ++end) {
    const auto start = end - shortest_fragment;
    if (!fragments.contains(text.substr(start, shortest_fragment))) continue;
    if (found.empty() || found.back().second != end - 1 || found.back().first > start) found.emplace_back(start, end);
    found.back().second = end;
  }
}

}  // namespace

bool is_credential_header(std::string_view line) {
  const auto name = base::lowercase(base::cut(line, ':').first);
  return std::ranges::any_of(
      std::array{"auth", "token", "key", "secret", "pass", "cookie", "session", "credential", "jwt", "signature"},
      [&](const char* word) { return base::contains(name, word); });
}

void Secrets::add(std::string_view secret) { remember(secret, true); }

void Secrets::add_header(std::string_view line) {
  const auto [name, value] = base::cut(line, ':');
  const bool is_credential = is_credential_header(line);
  remember(value, is_credential);
  if (is_credential && base::lowercase(name) == "cookie") {
    for (const auto cookie : base::split(value, ";")) add(base::cut(cookie, '=').second);
    return;
  }
  const auto [scheme, token] = base::cut(value, ' ');
  remember(base::trim(token, "="), is_credential);
  if (base::lowercase(scheme) != "basic") return;
  const auto login = base64_decoded(token);
  const auto [user, password] = base::cut(login, ':');
  add(password.empty() ? user : password);  // some services take a token in the user's place
}

void Secrets::remember(std::string_view secret, bool is_credential) {
  secret = base::trim(secret);  // as a server may do
  if (secret.empty()) return;
  auto& known = secrets_[std::string{secret}];
  if (known.letters.empty()) known.letters = spellings_of(secret);
  if (is_credential && secret.size() >= shortest_in_data) known.is_masked_in_data = true;
}

std::string Secrets::masked(std::string_view message) const { return mask(std::string{message}, false); }

std::string Secrets::masked_data(std::string reply) const { return mask(std::move(reply), true); }

// All secrets are found before any is replaced, as two may overlap.
std::string Secrets::mask(std::string text, bool is_data) const {
  std::vector<Range> found;
  for (const auto& [plain, secret] : secrets_) {
    if (!is_data || secret.is_masked_in_data) add_matches(found, secret.letters, text);
    if (!is_data) add_fragments(found, plain, text);
  }
  if (found.empty()) return text;
  std::ranges::sort(found);
  std::string result;
  std::size_t done = 0;
  for (const auto& [start, end] : found) {
    if (start >= done) result.append(text, done, start - done).append(mask_text);
    done = std::max(done, end);
  }
  return result.append(text, done);
}

}  // namespace http
