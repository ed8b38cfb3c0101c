#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace http {

// What a client has told a server in confidence. Servers and gateways quote requests, so whatever comes back passes
// through here before anybody sees it. A secret is found as it is, and also URL-encoded or escaped for JSON or HTML.
class Secrets {
 public:
  // A shorter secret may well be part of a host's name or of a number by chance.
  static constexpr std::size_t shortest_in_data = 16;

  // A password or a token.
  void add(std::string_view secret);
  // A line such as "Authorization: Basic dXNlcjpwYXNz", with each part of it that could be quoted alone.
  void add_header(std::string_view line);

  // For text that is to be shown. This masks a long part of a secret too. Mask the text before cutting it short.
  [[nodiscard]] std::string masked(std::string_view message) const;
  // For a reply that is still to be parsed. This masks only what cannot be there by chance.
  [[nodiscard]] std::string masked_data(std::string reply) const;

 private:
  struct Secret {
    std::vector<std::vector<std::string>> letters;  // each in all of its spellings
    bool is_masked_in_data = false;
  };

  void remember(std::string_view secret, bool is_credential);
  [[nodiscard]] std::string mask(std::string text, bool is_data) const;

  std::map<std::string, Secret, std::less<>> secrets_;
};

// Whether the header's name says that it holds a login, as "Authorization" and "X-Api-Key" do.
bool is_credential_header(std::string_view line);

}  // namespace http
