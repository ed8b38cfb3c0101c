#include "collectors/kernel_options.hpp"

#include "collectors/cpuinfo.hpp"
#include "formats/gzip.hpp"
#include "support/catch.hpp"
#include "support/random.hpp"
#include "support/scratch.hpp"

namespace {

using Option = model::KernelOption;
using Built = model::KernelOptions;

constexpr auto old_config = "CONFIG_RETPOLINE=y\n# CONFIG_CPU_SRSO is not set\nCONFIG_KVM=m\nCONFIG_KVM_GUEST=y\n";

}  // namespace

TEST_CASE("a config gives its options under their old and new names") {
  CHECK(collectors::parse_kernel_config(old_config) ==
        Built{{Option::retpolines, true}, {Option::safe_ret, false}, {Option::kvm, true}});
  CHECK(collectors::parse_kernel_config("CONFIG_MITIGATION_MDS=y\r\n") == Built{{Option::mds, true}});
  CHECK(collectors::parse_kernel_config("# CONFIG_ is not set\nCONFIG_KVM=\n# CONFIG_KVM\n").empty());
}

TEST_CASE("only a whole config says anything by leaving an option out") {
  const auto whole = collectors::parse_kernel_config(std::string{old_config} + "CONFIG_HAVE_ARCH_KGDB=y\n");
  CHECK_FALSE(whole.at(Option::call_depth_tracking));
  CHECK(whole.at(Option::mds));
  CHECK_FALSE(whole.contains(Option::tsa));
}

TEST_CASE("any options come back from the config that is written for them") {
  Random random{GENERATE(range(0, 20))};
  Built options;
  for (const auto option : base::all_of<Option>()) {
    if (random.one_in(2)) options[option] = random.one_in(2);
  }
  CHECK(collectors::parse_kernel_config(collectors::to_kernel_config(options)) == options);
  CHECK_NOTHROW(collectors::parse_kernel_config(random.damage(old_config)));
}

TEST_CASE("the build is read from the first source that tells of it") {
  const Scratch root;
  const auto options = [&] { return collectors::read_kernel_options({.procfs = root.path() / "proc"}, "6.1.0"); };
  CHECK(options().empty());
  root.write("proc/kallsyms", "0000000000000000 T call_depth_return_thunk\n0000000000000000 t not_its_return_thunk\n");
  CHECK(options() == Built{{Option::call_depth_tracking, true}});
  root.write("lib/modules/6.1.0/config", "CONFIG_KVM=y\n");
  root.write("boot/config-6.2.0", "CONFIG_MITIGATION_TSA=y\n");
  CHECK(options() == Built{{Option::kvm, true}});
  root.write("boot/config-6.1.0", "CONFIG_MITIGATION_MDS=y\n");
  root.write("proc/config.gz", "not packed");
  CHECK(options() == Built{{Option::mds, true}});
  root.write("proc/config.gz", formats::gzip("# CONFIG_KVM is not set\n"));
  CHECK(options() == Built{{Option::kvm, false}});
}

TEST_CASE("a hybrid CPU has fewer than two threads for each core") {
  CHECK(collectors::parse_cpuinfo("processor : 0\nsiblings : 32\ncpu cores : 24\n").threads_per_core == 32.0 / 24);
  CHECK_FALSE(collectors::parse_cpuinfo("processor : 0\nsiblings : 2\ncpu cores : 0\n").threads_per_core);
}
