// How projects spell the names of operators, files, kernels, chips, data types and formats.
#pragma once

#include <string>
#include <string_view>

#include "opwright/operator_library.h"
#include "toolchain/process.h"

namespace opwright::opbuild {

namespace fs = std::filesystem;
using toolchain::Command;
using toolchain::operator+;

// BEVPoolV3 gives bev_pool_v3.
std::string snake_case(std::string_view name);
// row_sum and row-sum give RowSum.
std::string camel_case(std::string_view name);
// Projects do not agree on where the underscores go.
bool is_same_name(std::string_view a, std::string_view b);
bool is_identifier(std::string_view name);

std::string kernel_file_of(const ow_operator_def& op);  // without an extension
std::string kernel_name_of(const ow_operator_def& op);

// Ascend910B3 gives ascend910b.
std::string chip_family_of(const std::string& soc);
bool is_modelled_chip(const std::string& soc);
// Whether it is for the modelled chips, or names none.
bool is_for_modelled_chip(const ow_operator_def& op);

// The vendor's name of a data type in its JSON files, and of its constant in C++.
std::string vendor_dtype_name(int32_t dtype);
std::string vendor_dtype_constant(int32_t dtype);
// These take every spelling that projects use, and throw on another.
int32_t parse_dtype(const std::string& name);
int32_t parse_format(const std::string& name);

}  // namespace opwright::opbuild
