// Built into User-Mode Linux. It does the kernel's own work from a kernel thread, so that ptrace plays no part.
// Each line on descriptor 3 names a workload and a count, and is answered on descriptor 4 with the nanoseconds taken.
#include <linux/crc32.h>
#include <linux/falloc.h>
#include <linux/file.h>
#include <linux/in.h>
#include <linux/kthread.h>
#include <linux/mount.h>
#include <linux/namei.h>
#include <linux/netdevice.h>
#include <linux/pipe_fs_i.h>
#include <linux/poll.h>
#include <linux/rcupdate.h>
#include <linux/rtnetlink.h>
#include <linux/shmem_fs.h>
#include <linux/splice.h>
#include <linux/un.h>
#include <net/sock.h>
#include <net/tcp.h>
#include <os.h>

#include "../../../fs/internal.h"

enum { requests = 3, answers = 4, page_bytes = 4096, largest = 64 * 1024 };

static char buffer[largest];
static struct socket *listener, *tcp[2], *udp[2], *unix_datagram[2], *unix_stream[2], *unix_records[2], *unix_listener;
static struct sockaddr_un unix_address = {AF_UNIX, "\0workloads"};
static struct sockaddr_in listening_at;
static struct file *pipe_ends[2], *cached, *polled[3], *scratch, *listed;
static struct vfsmount* tmpfs;

static long must(long result) {
  if (result < 0) panic("a workload failed with %ld", result);
  return result;
}

static void* must_have(void* pointer) { return (void*)(IS_ERR(pointer) ? must(PTR_ERR(pointer)) : (long)pointer); }

static struct socket* new_socket(int family, int type) {
  struct socket* made;
  must(sock_create(family, type, 0, &made));
  return made;
}

static struct sockaddr_in bind_to_loopback(struct socket* socket) {
  struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
  must(kernel_bind(socket, (struct sockaddr*)&address, sizeof address));
  must(kernel_getsockname(socket, (struct sockaddr*)&address));
  return address;
}

static void connect_tcp(struct socket** ends) {
  ends[0] = new_socket(AF_INET, SOCK_STREAM);
  must(kernel_connect(ends[0], (struct sockaddr*)&listening_at, sizeof listening_at, 0));
  must(kernel_accept(listener, &ends[1], 0));
}

static void pair_up(struct socket** ends, int type) {
  ends[0] = new_socket(AF_UNIX, type);
  ends[1] = new_socket(AF_UNIX, type);
  must(ends[0]->ops->socketpair(ends[0], ends[1]));
}

static void pass(struct socket* from, struct socket* to, size_t size) {
  struct kvec data = {buffer, size};
  struct msghdr sent = {}, received = {};
  must(kernel_sendmsg(from, &sent, &data, 1, size));
  must(kernel_recvmsg(to, &received, &data, 1, size, MSG_WAITALL));
}

static void read_cached(size_t size) {
  loff_t at = 0;
  must(kernel_read(cached, buffer, size, &at));
}

static struct file* open_in_tmpfs(const char* name, int flags) {
  return must_have(file_open_root_mnt(tmpfs, name, flags, 0600));
}

static void tcp_round_trip(void) {
  pass(tcp[0], tcp[1], 64);
  pass(tcp[1], tcp[0], 64);
}

static void tcp_stream(void) { pass(tcp[0], tcp[1], 32 * 1024); }

static void tcp_connect_and_close(void) {
  struct socket* ends[2];
  connect_tcp(ends);
  sock_no_linger(ends[0]->sk);
  sock_release(ends[0]);
  sock_release(ends[1]);
}

static void udp_datagram(void) { pass(udp[0], udp[1], 256); }
static void unix_small(void) { pass(unix_datagram[0], unix_datagram[1], 128); }
static void unix_pages(void) { pass(unix_stream[0], unix_stream[1], 2 * page_bytes); }

static void pipe_bytes(void) {
  must(kernel_write(pipe_ends[1], buffer, 64, NULL));
  must(kernel_read(pipe_ends[0], buffer, 64, NULL));
}

static void read_8k(void) { read_cached(2 * page_bytes); }

static void write_4k(void) {
  loff_t at = 0;
  must(kernel_write(cached, buffer, page_bytes, &at));
}

static void read_and_checksum(void) {
  read_cached(page_bytes);
  buffer[0] = crc32_le(0, buffer, page_bytes);
}

static void open_and_close(void) { __fput_sync(open_in_tmpfs("cached", O_RDONLY)); }

static void create_and_remove(void) {
  struct inode* folder = d_inode(tmpfs->mnt_root);
  struct file* file = open_in_tmpfs("small", O_WRONLY | O_CREAT);
  loff_t at = 0;
  must(kernel_write(file, buffer, 100, &at));
  inode_lock(folder);
  must(vfs_unlink(&init_user_ns, folder, dget(file->f_path.dentry), NULL));
  dput(file->f_path.dentry);
  inode_unlock(folder);
  __fput_sync(file);
}

static void look_up_and_stat(const char* name) {
  struct path found;
  struct kstat status;
  must(vfs_path_lookup(tmpfs->mnt_root, tmpfs, name, LOOKUP_FOLLOW, &found));
  must(vfs_getattr(&found, &status, STATX_BASIC_STATS, 0));
  path_put(&found);
}

static void stat_deep_path(void) { look_up_and_stat("many/../many/../many/file7"); }

static void poll_sockets(void) {
  size_t index;
  for (index = 0; index < ARRAY_SIZE(polled); ++index) vfs_poll(polled[index], NULL);
  vfs_poll(pipe_ends[0], NULL);
}

static void allocate_pages(void) {
  struct page* pages[8];
  size_t index;
  for (index = 0; index < ARRAY_SIZE(pages); ++index) pages[index] = alloc_page(GFP_KERNEL | (index ? 0 : __GFP_ZERO));
  for (index = 0; index < ARRAY_SIZE(pages); ++index) __free_page(pages[index]);
}

static void splice_from_file(void) {
  loff_t at = 0;
  must(splice_file_to_pipe(cached, pipe_ends[1]->private_data, &at, 512, 0));
  must(kernel_read(pipe_ends[0], buffer, 512, NULL));
}

static void make_and_remove_folder(void) {
  struct inode* root = d_inode(tmpfs->mnt_root);
  struct dentry* entry;
  inode_lock(root);
  entry = must_have(lookup_one_len("folder", tmpfs->mnt_root, 6));
  must(vfs_mkdir(&init_user_ns, root, entry, 0700));
  must(vfs_rmdir(&init_user_ns, root, entry));
  dput(entry);
  inode_unlock(root);
}

static void rename_in_root(const char* from, const char* to) {
  struct inode* root = d_inode(tmpfs->mnt_root);
  struct renamedata names = {
      .old_mnt_userns = &init_user_ns, .old_dir = root, .new_mnt_userns = &init_user_ns, .new_dir = root};
  inode_lock(root);
  names.old_dentry = must_have(lookup_one_len(from, tmpfs->mnt_root, strlen(from)));
  names.new_dentry = must_have(lookup_one_len(to, tmpfs->mnt_root, strlen(to)));
  must(vfs_rename(&names));
  dput(names.old_dentry);
  dput(names.new_dentry);
  inode_unlock(root);
}

static void rename_file(void) {
  rename_in_root("moved", "elsewhere");
  rename_in_root("elsewhere", "moved");
}

static bool copy_name(struct dir_context* context, const char* name, int length, loff_t at, u64 inode, unsigned type) {
  memcpy(buffer + 32 * at, name, length);
  return true;
}

static void list_folder(void) {
  struct dir_context context = {.actor = copy_name};
  must(vfs_llseek(listed, 0, SEEK_SET));
  must(iterate_dir(listed, &context));
}

static void fill_and_truncate(void) {
  loff_t at = 0;
  must(kernel_write(scratch, buffer, 6 * page_bytes, &at));
  must(vfs_truncate(&scratch->f_path, 0));
}

// As a resolver does, it asks from a new port each time.
static void udp_query_from_new_port(void) {
  struct socket* client = new_socket(AF_INET, SOCK_DGRAM);
  struct sockaddr_in server;
  must(kernel_getsockname(udp[1], (struct sockaddr*)&server));
  must(kernel_connect(client, (struct sockaddr*)&server, sizeof server, 0));
  pass(client, udp[1], 48);
  sock_release(client);
}

// As a pipeline does, it sends many requests before any is read.
static void tcp_pipeline(void) {
  enum { count = 8, size = 200 };
  struct kvec data = {buffer, count * size};
  struct msghdr received = {};
  int index;
  for (index = 1; index <= count; ++index) {
    struct msghdr sent = {.msg_flags = index < count ? MSG_MORE : 0};
    must(kernel_sendmsg(tcp[0], &sent, &data, 1, size));
  }
  must(kernel_recvmsg(tcp[1], &received, &data, 1, count * size, MSG_WAITALL));
}

static void link_follow_and_remove(void) {
  struct inode* root = d_inode(tmpfs->mnt_root);
  struct dentry* entry;
  inode_lock(root);
  entry = must_have(lookup_one_len("link", tmpfs->mnt_root, 4));
  must(vfs_symlink(&init_user_ns, root, entry, "many/file3"));
  inode_unlock(root);
  look_up_and_stat("link");
  inode_lock(root);
  must(vfs_unlink(&init_user_ns, root, entry, NULL));
  dput(entry);
  inode_unlock(root);
}

static void unix_connect_and_close(void) {
  struct socket *client = new_socket(AF_UNIX, SOCK_STREAM), *server;
  must(kernel_connect(client, (struct sockaddr*)&unix_address, sizeof unix_address, 0));
  must(kernel_accept(unix_listener, &server, 0));
  pass(client, server, 300);
  sock_release(client);
  sock_release(server);
}

static void pipe_create_and_close(void) {
  struct file* ends[2];
  must(create_pipe_files(ends, 0));
  must(kernel_write(ends[1], buffer, 1000, NULL));
  must(kernel_read(ends[0], buffer, 1000, NULL));
  __fput_sync(ends[1]);
  __fput_sync(ends[0]);
}

static void chmod_and_touch(void) {
  must(vfs_fchmod(scratch, 0640));
  must(vfs_utimes(&scratch->f_path, NULL));
}

static void sendfile_to_tcp(void) {
  struct kvec data = {buffer, 3 * page_bytes};
  struct msghdr received = {};
  loff_t from = 0, to = 0;
  must(do_splice_direct(cached, &from, polled[0], &to, data.iov_len, 0));
  must(kernel_recvmsg(tcp[1], &received, &data, 1, data.iov_len, MSG_WAITALL));
}

static void udp_jumbo(void) { pass(udp[0], udp[1], 8900); }
static void unix_record(void) { pass(unix_records[0], unix_records[1], 1200); }

static void hard_link_and_remove(void) {
  struct inode* root = d_inode(tmpfs->mnt_root);
  struct dentry* entry;
  inode_lock(root);
  entry = must_have(lookup_one_len("second", tmpfs->mnt_root, 6));
  must(vfs_link(cached->f_path.dentry, &init_user_ns, root, entry, NULL));
  must(vfs_unlink(&init_user_ns, root, entry, NULL));
  dput(entry);
  inode_unlock(root);
}

static void punch_hole_and_refill(void) {
  loff_t at = 10 * page_bytes;
  must(vfs_fallocate(cached, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, at, page_bytes));
  must(kernel_write(cached, buffer, page_bytes, &at));
}

static void copy_between_files(void) { must(vfs_copy_file_range(cached, 0, scratch, 0, 4 * page_bytes, 0)); }

static void tcp_page_for_request(void) {
  pass(tcp[1], tcp[0], 120);
  pass(tcp[0], tcp[1], 2 * page_bytes);
}

static void udp_peek_and_read(void) {
  struct kvec data = {buffer, 1400};
  struct msghdr sent = {}, peeked = {}, received = {};
  must(kernel_sendmsg(udp[0], &sent, &data, 1, data.iov_len));
  must(kernel_recvmsg(udp[1], &peeked, &data, 1, 16, MSG_PEEK));
  must(kernel_recvmsg(udp[1], &received, &data, 1, data.iov_len, 0));
}

static void shared_memory_file(void) {
  struct file* file = must_have(shmem_file_setup("shared", 0, VM_NORESERVE));
  loff_t at = 0;
  must(kernel_write(file, buffer, 2 * page_bytes, &at));
  __fput_sync(file);
}

#define WORKLOAD(name) \
  { #name, name }
static const struct {
  const char* name;
  void (*once)(void);
} workloads[] = {WORKLOAD(tcp_round_trip),
                 WORKLOAD(tcp_stream),
                 WORKLOAD(tcp_connect_and_close),
                 WORKLOAD(udp_datagram),
                 WORKLOAD(unix_small),
                 WORKLOAD(unix_pages),
                 WORKLOAD(pipe_bytes),
                 WORKLOAD(read_8k),
                 WORKLOAD(write_4k),
                 WORKLOAD(open_and_close),
                 WORKLOAD(read_and_checksum),
                 WORKLOAD(create_and_remove),
                 WORKLOAD(stat_deep_path),
                 WORKLOAD(poll_sockets),
                 WORKLOAD(allocate_pages),
                 WORKLOAD(splice_from_file),
                 WORKLOAD(make_and_remove_folder),
                 WORKLOAD(rename_file),
                 WORKLOAD(list_folder),
                 WORKLOAD(fill_and_truncate),
                 WORKLOAD(udp_query_from_new_port),
                 WORKLOAD(tcp_pipeline),
                 WORKLOAD(link_follow_and_remove),
                 WORKLOAD(unix_connect_and_close),
                 WORKLOAD(pipe_create_and_close),
                 WORKLOAD(chmod_and_touch),
                 WORKLOAD(sendfile_to_tcp),
                 WORKLOAD(udp_jumbo),
                 WORKLOAD(unix_record),
                 WORKLOAD(hard_link_and_remove),
                 WORKLOAD(punch_hole_and_refill),
                 WORKLOAD(copy_between_files),
                 WORKLOAD(tcp_page_for_request),
                 WORKLOAD(udp_peek_and_read),
                 WORKLOAD(shared_memory_file)};

static void set_up_files(void) {
  struct inode* root = d_inode(tmpfs->mnt_root);
  int index;
  inode_lock(root);
  must(vfs_mkdir(&init_user_ns, root, must_have(lookup_one_len("many", tmpfs->mnt_root, 4)), 0700));
  inode_unlock(root);
  for (index = 0; index < 40; ++index) {
    char name[20];
    sprintf(name, "many/file%d", index);
    open_in_tmpfs(name, O_WRONLY | O_CREAT);
  }
  listed = open_in_tmpfs("many", O_RDONLY | O_DIRECTORY);
  scratch = open_in_tmpfs("scratch", O_RDWR | O_CREAT);
  open_in_tmpfs("moved", O_WRONLY | O_CREAT);
  polled[0] = must_have(sock_alloc_file(tcp[0], 0, NULL));
  polled[1] = must_have(sock_alloc_file(udp[1], 0, NULL));
  polled[2] = must_have(sock_alloc_file(unix_stream[0], 0, NULL));
}

static void set_up(void) {
  struct sockaddr_in address;
  loff_t at = 0;
  rtnl_lock();
  must(dev_open(init_net.loopback_dev, NULL));
  rtnl_unlock();

  listener = new_socket(AF_INET, SOCK_STREAM);
  listening_at = bind_to_loopback(listener);
  must(kernel_listen(listener, 8));
  connect_tcp(tcp);
  tcp_sock_set_nodelay(tcp[0]->sk);
  tcp_sock_set_nodelay(tcp[1]->sk);
  sock_set_rcvbuf(tcp[1]->sk, 4 * largest);
  udp[0] = new_socket(AF_INET, SOCK_DGRAM);
  udp[1] = new_socket(AF_INET, SOCK_DGRAM);
  address = bind_to_loopback(udp[1]);
  must(kernel_connect(udp[0], (struct sockaddr*)&address, sizeof address, 0));
  pair_up(unix_datagram, SOCK_DGRAM);
  pair_up(unix_stream, SOCK_STREAM);
  pair_up(unix_records, SOCK_SEQPACKET);
  unix_listener = new_socket(AF_UNIX, SOCK_STREAM);
  must(kernel_bind(unix_listener, (struct sockaddr*)&unix_address, sizeof unix_address));
  must(kernel_listen(unix_listener, 8));
  must(create_pipe_files(pipe_ends, 0));
  tmpfs = must_have(vfs_kern_mount(get_fs_type("tmpfs"), 0, "tmpfs", NULL));
  cached = open_in_tmpfs("cached", O_RDWR | O_CREAT);
  must(kernel_write(cached, buffer, largest, &at));
  set_up_files();
}

// Or the next run would pay for this one's files. rcu_barrier() would leave another thread halfway through a call that
// is about to be patched.
static void finish_freeing(void) {
  local_bh_disable();
  rcu_softirq_qs();
  local_bh_enable();
}

static long long run(const char* name, long count) {
  const long long start = os_nsecs();
  size_t index = 0;
  while (strcmp(workloads[index].name, name) != 0) must(++index < ARRAY_SIZE(workloads) ? 0 : -EINVAL);
  for (; count > 0; --count) {
    workloads[index].once();
    cond_resched();
  }
  finish_freeing();
  return os_nsecs() - start;
}

static int serve(void* unused) {
  set_up();
  while (!kthread_should_stop()) {
    char line[80] = {}, name[40];
    long count;
    const int size = os_read_file(requests, line, sizeof line - 1);
    if (size == -EINTR) continue;
    if (sscanf(line, "%39s %ld", name, &count) != 2) os_kill_process(os_getpid(), 0);
    os_write_file(answers, line, sprintf(line, "%lld\n", run(name, count)));
  }
  return 0;
}

static int __init start(void) {
  static DECLARE_COMPLETION(never);
  kthread_run(serve, NULL, "workloads");
  return wait_for_completion_interruptible(&never);
}
late_initcall_sync(start);
