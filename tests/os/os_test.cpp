#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <sys/prctl.h>
#include <sys/stat.h>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "base/utf8.hpp"
#include "os/file.hpp"
#include "os/kernel_file.hpp"
#include "os/processes.hpp"
#include "support/catch.hpp"
#include "support/random.hpp"
#include "support/scratch.hpp"

TEST_CASE("a file that cannot be read is named, with the cause") {
  const Scratch scratch;
  CHECK_THROWS_WITH(os::read_file(scratch.path() / "gone"), Contains("/gone: No such file"));
  CHECK_THROWS_WITH(os::read_optional_file(scratch.path()), Contains("Is a directory"));
  CHECK_FALSE(os::read_optional_file(scratch.path() / "gone"));
}

TEST_CASE("a file or folder past its limit is refused") {
  const Scratch scratch;
  scratch.write("one", "12345");
  scratch.write("two", "");
  CHECK(os::read_file(scratch.path() / "one", 5) == "12345");
  CHECK_THROWS_WITH(os::read_file(scratch.path() / "one", 4), Contains("larger than 4 bytes"));
  CHECK_THROWS_WITH(os::read_file("/dev/zero"), Contains("larger than"));
  CHECK(os::list_folder(scratch.path(), 2) == std::vector<std::string>{"one", "two"});
  CHECK_THROWS_WITH(os::list_folder(scratch.path(), 1), Contains("more than 1 entries"));
}

TEST_CASE("a pipe in a file's place does not hang") {
  const Scratch scratch;
  REQUIRE(::mkfifo((scratch.path() / "pipe").c_str(), 0600) == 0);
  CHECK(os::read_file(scratch.path() / "pipe").empty());
}

TEST_CASE("outside bytes become text") {
  CHECK(base::to_label("caf\xc3\xa9") == "café");
  CHECK(base::to_label("caf\xe9\a\n") == "caf\uFFFD \n");
  CHECK(base::to_printable("a\x1b[2J\nb\xc2\x9b") == "a [2J b ");
  for (const int hidden : {0x061C, 0x200B, 0x200F, 0x202A, 0x202E, 0x2066, 0x2069, 0xFEFF}) {
    CHECK(base::to_label("db" + nlohmann::json::parse(fmt::format(R"("\u{:04x}")", hidden)).get<std::string>()) ==
          "db\uFFFD");
  }

  Random random{GENERATE(range(0, 100))};
  const auto text = base::to_printable(random.damage("naïve 日本語 🙂"));
  CAPTURE(text);
  CHECK(base::to_label(text) == text);
}

TEST_CASE("no number in a process's stat wraps around") {
  const auto stat = [](const std::string& parent, const std::string& ticks) {
    return os::parse_process_stat("1 (a) S " + parent + " 1 1 0 0 0 0 0 0 0 " + ticks + " 0 1 0 0 0 1 0 5");
  };
  CHECK(stat("2147483647", "0").parent == 2147483647);
  CHECK_THROWS_WITH(stat("4294967295", "0"), Contains("no process ID"));
  CHECK(stat("1", "18446744073709551615").user.count() > 1e16);
}

TEST_CASE("a kernel's file that is kept open still shows each change, and has its limit") {
  os::KernelFile name{"/proc/self/comm"};
  const auto usual = name.read();
  ::prctl(PR_SET_NAME, "changed");
  CHECK(name.read() == "changed\n");
  CHECK(name.read_start(3) == "cha");
  CHECK_THROWS_AS(name.read(7), base::ParseError);
  ::prctl(PR_SET_NAME, std::string{base::trim(usual)}.c_str());
  CHECK(name.read_optional() == usual);
  CHECK_FALSE(os::KernelFile{"/proc/self/no such file"}.read_optional());
}
