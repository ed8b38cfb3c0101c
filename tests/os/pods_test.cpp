#include "os/pods.hpp"

#include "os/processes.hpp"
#include "support/catch.hpp"
#include "support/random.hpp"
#include "support/scratch.hpp"

TEST_CASE("a pod's workload is its name without what its controller made up") {
  const auto [pod, workload] = GENERATE(table<std::string, std::string>({
      {"coredns-5d78c9869d-x7k2p", "coredns"},
      {"shop-api-v2-66b6c48dd-24567", "shop-api-v2"},
      {"kube-proxy-8zq4w", "kube-proxy"},
      {"agent-2-8zq4w", "agent-2"},
      {"my-db-8zq4w", "my-db"},
      {"backup-29301120-hx9vb", "backup"},
      {"export-29455200-3-x7k2p", "export"},
      {"etl-load-orders-k3j9x0qa", "etl-load-orders"},
      {"etl-load-3f8e2a61c09b47d5a1e6b2c4d8f07a93", "etl-load"},
      {"job-0b6c1f0e-7a54-4d1c-9c3e-5f2a8d417b90", "job"},
      {"build-x7k2p-compile-pod", "build"},
      {"nightly-x7k2p-step-1234567890", "nightly"},
      {"spark-pi-3f8e2a61c09b47d5-exec-7", "spark-pi"},
      {"db-20240101-0", "db-20240101"},
      {"shop-frontend", "shop-frontend"},
      {"postgres-12", "postgres"},
      {"redis-cache", "redis-cache"},
      {"nginx", "nginx"},
      {"12345", "12345"},
  }));
  CHECK(os::workload_of_pod(pod) == workload);
}

TEST_CASE("a Deployment's pods have one workload, however long its name is") {
  for (std::size_t length = 1; length <= 70; ++length) {
    const std::string deployment(length, 'a');
    for (const std::string hash : {"5d78c9869d", "7f9c4bb65"}) {
      auto pod = deployment;
      pod.append("-").append(hash).append("-");
      pod = pod.substr(0, 58) + "x7k2p";
      CAPTURE(pod);
      CHECK(os::workload_of_pod(pod) == deployment.substr(0, 58));
    }
  }
}

TEST_CASE("a pod is named from the kubelet's folders, under each cgroup driver") {
  const std::string uid = "0b6c1f0e-7a54-4d1c-9c3e-5f2a8d417b90";
  const std::string slice = "kubepods-burstable-pod0b6c1f0e_7a54_4d1c_9c3e_5f2a8d417b90.slice";
  const std::string hash = "3f8e2a61c09b47d5a1e6b2c4d8f07a93";
  const std::string id = "4f1c2a9be0d7" + std::string(52, 'a');
  const std::string etcd = "4f1c2a9be0d7" + std::string(52, 'b');
  const auto [cgroups, service] = GENERATE_COPY(table<std::string, std::string>({
      {"0::/kubepods.slice/kubepods-burstable.slice/" + slice + "/cri-containerd-" + id + ".scope\n", "shop/checkout"},
      {"0::/../../" + slice + "/crio-" + id + ".scope\n", "shop/checkout"},  // seen from another pod
      {"0::/system.slice/containerd.service/" + slice + ":cri-containerd:" + id, "shop/checkout"},
      {"4:memory:/\n3:cpu,cpuacct:/kubepods/besteffort/pod" + uid + "/" + id, "shop/checkout"},
      {"0::/kubepods/pod" + hash + "/" + etcd, "kube-system/etcd-ip-10-0-0-7"},
      {"0::/kubepods/pod" + uid + "/4f1c2a9be0d7" + std::string(52, 'c'), "container 4f1c2a9be0d7"},
      {"0::/machine.slice/libpod-4f1c2a9be0d7" + std::string(52, 'c') + ".scope", "container 4f1c2a9be0d7"},
  }));
  const Scratch node;
  node.write("links/checkout-5d78c9869d-x7k2p_shop_web-app-" + id + ".log", "");
  node.write("links/etcd-ip-10-0-0-7_kube-system_etcd-" + etcd + ".log", "");
  node.write("links/stray", "");
  node.write("proc/7/cgroup", cgroups);
  CAPTURE(cgroups);
  CHECK(os::Processes{node.path() / "proc", node.path() / "links"}.service(7).value_or("") == service);
  CHECK(os::Processes{node.path() / "proc", node.path() / "none"}.service(7).value_or("") == "container 4f1c2a9be0d7");
  for (int seed = 0; seed < 20; ++seed) {
    const auto named = os::workload_in_cgroups(Random{seed}.damage(cgroups), node.path() / "links");
    CHECK(named.value_or(service).starts_with(service.substr(0, 4)));
  }
}
