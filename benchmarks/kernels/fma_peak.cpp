// Nothing but independent multiply-adds of AVX2.
#include <immintrin.h>

#include <cstdint>

// Does 192 operations in each round.
extern "C" __attribute__((target("avx2,fma"))) float multiply_add(int64_t rounds, float factor) {
  constexpr int kChains = 12;
  const __m256 scale = _mm256_set1_ps(factor);
  __m256 sums[kChains];
  for (int i = 0; i < kChains; ++i) sums[i] = _mm256_set1_ps(static_cast<float>(i));
  for (int64_t round = 0; round < rounds; ++round) {
#pragma GCC unroll 12
    for (__m256& sum : sums) sum = _mm256_fmadd_ps(sum, scale, scale);
  }
  float total = 0;
  for (const __m256& sum : sums) total += _mm256_cvtss_f32(sum);
  return total;
}
