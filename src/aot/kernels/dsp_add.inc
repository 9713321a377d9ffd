template <auto Sum>
void ow_dsp_add(const ow_length* length, const int32_t* table, const int8_t* coarser,
                const int8_t* finer, int8_t* output) {
  Sum(table, coarser, finer, output, length->count);
}
