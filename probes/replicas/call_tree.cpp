#include "probes/replicas/call_tree.hpp"

#include <array>

#include "base/errors.hpp"

namespace probes {

#if defined(__x86_64__)

// Function 12 calls 121, 122 and 123, and about one call in eight is indirect. As in compiled code, they differ in what
// they do and in how many registers they save: where samples land depends much on what comes just before a return.
asm(R"(
.macro replica_return tree, returns
  .if \returns == 0
    ret
  .else
    jmp .L\tree\()_return_thunk
  .endif
.endm

.macro replica_work tree, seed
  .set replica_dice, \seed
  .rept ((\seed * 2654435761) >> 13 & 0xffff) % 4
    .set replica_dice, (replica_dice * 1103515245 + 12345) & 0x7fffffff
    .set replica_cell, 8 * (replica_dice >> 8 & 7)
    .set replica_kind, (replica_dice >> 16) % 7
    .if replica_kind == 0
      mov (%rdi), %rax
      mov (%rax), %rax
      add 8 + replica_cell(%rax), %rdx
    .elseif replica_kind == 1
      mov %rdx, 72 + replica_cell(%rdi)
    .elseif replica_kind == 2
      test %rdi, %rdi
      jnz 1f
      ud2
      .skip 9, 0xcc
1:
    .elseif replica_kind == 3
      incq 72 + replica_cell(%rdi)
    .elseif replica_kind == 4
      cmp (%rdi), %rdi
      jne .L\tree\()_trap
    .elseif replica_kind == 5
      imul %rdx, %rdx
      shr $3, %rdx
    .else
      mov 8 + replica_cell(%rdi), %rax
      lea 1(%rax, %rdx), %rdx
    .endif
  .endr
.endm

.macro replica_call tree, retpolines, callee, depth
  .if \depth
    replica_work \tree, (7*\callee)
  .endif
  .if \depth
    .if (\callee + \callee / 10) & 7
      call .L\tree\()_\callee
    .else
      lea .L\tree\()_\callee(%rip), %rax
      .if \retpolines
        call .L\tree\()_retpoline
      .else
        notrack call *%rax
      .endif
    .endif
  .endif
.endm

.macro replica_saved instruction, count, place, register, more:vararg
  .if \count >= \place
    \instruction %\register
  .endif
  .ifnb \more
    replica_saved \instruction, \count, \more
  .endif
.endm

.macro replica_function tree, returns, retpolines, number, depth
  .balign 16, 0xcc
.L\tree\()_\number:
  .set .L\tree\()_saved_\number, ((\number * 2654435761) >> 17 & 0xffff) % (3 + 2 * \depth)
  replica_saved push, .L\tree\()_saved_\number, 1, r12, 2, r13, 3, r14, 4, r15
  replica_call \tree, \retpolines, \number\()1, \depth
  replica_call \tree, \retpolines, \number\()2, \depth
  replica_call \tree, \retpolines, \number\()3, \depth
  replica_work \tree, \number
  replica_saved pop, .L\tree\()_saved_\number, 4, r15, 3, r14, 2, r13, 1, r12
  replica_return \tree, \returns
  .if \depth
    replica_function \tree, \returns, \retpolines, \number\()1, (\depth-1)
    replica_function \tree, \returns, \retpolines, \number\()2, (\depth-1)
    replica_function \tree, \returns, \retpolines, \number\()3, (\depth-1)
  .endif
.endm

.macro replica_root tree, root
  call .L\tree\()_\root
.endm

.macro replica_entry tree, name, roots:vararg
.L\tree\()_\name:
  endbr64
  sub $136, %rsp
  mov %rsp, %rdi
  mov %rdi, (%rdi)
  .irp root, \roots
    replica_root \tree, \root
  .endr
  add $136, %rsp
  ret
.endm

.macro replica_tree tree, returns, retpolines
  .text
  .balign 64, 0xcc
  replica_entry \tree, run, 1
.L\tree\()_trap:
  ud2
  replica_function \tree, \returns, \retpolines, 1, 4
  replica_function \tree, \returns, \retpolines, 2, 4
  replica_function \tree, \returns, \retpolines, 3, 4

  .balign 16, 0xcc
  replica_entry \tree, run_all, 1, 2, 3

  .balign 64, 0xcc
  .skip 32, 0xcc
  .if \returns == 2
.L\tree\()_safe_ret:
    lea 8(%rsp), %rsp
    ret
    .balign 32, 0xcc
.L\tree\()_return_thunk:
    call .L\tree\()_safe_ret
    ud2
  .else
.L\tree\()_return_thunk:
    ret
  .endif
  .balign 32, 0xcc
.L\tree\()_retpoline:
  call .L\tree\()_target
  int3
.L\tree\()_target:
  mov %rax, (%rsp)
  replica_return \tree, \returns
.L\tree\()_end:
  .balign 64, 0xcc

  .section .data.rel.ro, "aw"
  .quad .L\tree\()_run, .L\tree\()_run_all, .L\tree\()_retpoline, .L\tree\()_end
.endm

.pushsection .data.rel.ro, "aw"
.balign 8
.globl mitigation_call_trees
.hidden mitigation_call_trees
mitigation_call_trees:
replica_tree bare, 0, 0
replica_tree bare_retpolines, 0, 1
replica_tree jump, 1, 0
replica_tree jump_retpolines, 1, 1
replica_tree safe, 2, 0
replica_tree safe_retpolines, 2, 1
.popsection
)");

extern "C" const std::array<std::array<CallTree, 2>, 3> mitigation_call_trees;

void require_no_shadow_stack() {
  std::uint64_t pointer = 0;
  asm volatile("rdsspq %0" : "+r"(pointer));  // does nothing where there is none
  if (pointer != 0) throw base::Unavailable{"a thunk cannot run on a shadow stack"};
}

CallTree call_tree_with(const model::ThunksInUse& thunks) {
  require_no_shadow_stack();
  std::size_t returns = 1;  // ITS's thunk and Retbleed's are both a jump to a return
  if (thunks.returns == model::ReturnThunk::none) returns = 0;
  if (thunks.returns == model::ReturnThunk::safe_ret) returns = 2;
  return mitigation_call_trees.at(returns).at(thunks.retpolines ? 1 : 0);
}

#else

void require_no_shadow_stack() {}

CallTree call_tree_with(const model::ThunksInUse& /*thunks*/) { throw base::Unavailable{"thunks are for x86"}; }

#endif

// The bare tree comes first in the program, and the one with all thunks last.
MovableTrees::MovableTrees()
    : code_{reinterpret_cast<std::uintptr_t>(call_tree_with({}).run),
            call_tree_with({model::ReturnThunk::safe_ret, true}).retpoline.end} {}

CallTree MovableTrees::with(const model::ThunksInUse& thunks) const {
  const auto moved = [&](void (*function)()) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): The function has a new address.
    return reinterpret_cast<void (*)()>(code_.place_of(reinterpret_cast<std::uintptr_t>(function)));
  };
  const auto tree = call_tree_with(thunks);
  return {
      moved(tree.run), moved(tree.run_all), {code_.place_of(tree.retpoline.first), code_.place_of(tree.retpoline.end)}};
}

}  // namespace probes
