// Choosing the vector width at run time. Wider vectors do the same operations, so results do not change.
#pragma once

#if defined(__GNUC__)
#define DETECTEVAL_ALWAYS_INLINE __attribute__((always_inline))
#else
#define DETECTEVAL_ALWAYS_INLINE
#endif
#define DETECTEVAL_INLINE inline DETECTEVAL_ALWAYS_INLINE

namespace detecteval {

// `work` and the loops that it calls must be marked to be inlined, so that they are compiled for each width.
#if defined(__GNUC__) && defined(__x86_64__)
template <class Work>
__attribute__((target("avx2"))) void with_avx2(Work work) {
  work();
}
template <class Work>
void with_widest_vectors(Work work) {
  __builtin_cpu_supports("avx2") ? with_avx2(work) : work();
}
#else
template <class Work>
void with_widest_vectors(Work work) {
  work();
}
#endif

}  // namespace detecteval
