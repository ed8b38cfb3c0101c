// The portable program holds Debian's OpenSSL, and the linker puts these in place of its functions for Debian's paths.

#include <unistd.h>

#include <algorithm>
#include <array>

namespace portable {

const char* certificate_bundle() asm("__wrap_X509_get_default_cert_file");
const char* configuration_folder() asm("__wrap_X509_get_default_cert_area");

const char* certificate_bundle() {
  // These are Debian's and Ubuntu's, RHEL's up to 9, RHEL's from 10, and SUSE's.
  static constexpr std::array bundles{"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt",
                                      "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem", "/etc/ssl/ca-bundle.pem"};
  const auto* const found = std::ranges::find_if(bundles, [](const char* path) { return ::access(path, R_OK) == 0; });
  return found != bundles.end() ? *found : bundles.front();
}

// The host's own openssl.cnf is written for another build, and may name options or modules that ours lacks.
const char* configuration_folder() { return "/etc/mitigation_exporter"; }

}  // namespace portable
