#include "graph/schema.h"

#include <gtest/gtest.h>

#include "base/error.h"

namespace graphmill {
namespace {

TEST(Schema, ReadsArgumentsAndTheirMarks) {
  Schema schema = parse_schema("(ref: writes ref T, parts: N * T, axis: static int32) -> (out: ref T) where T: any");
  ASSERT_EQ(schema.inputs.size(), 3);
  EXPECT_TRUE(schema.inputs[0].is_ref);
  EXPECT_EQ(schema.inputs[0].access, VariableAccess::kWrites);
  EXPECT_EQ(schema.inputs[1].number_attr, "N");
  EXPECT_EQ(schema.find_attr("N")->minimum, 1);
  EXPECT_TRUE(schema.inputs[2].is_static);
  EXPECT_EQ(schema.inputs[2].dtype, DType::kInt32);
  EXPECT_EQ(schema.outputs.at(0).type_attr, "T");
}

TEST(Schema, ReadsAttributesAndTheirLimits) {
  Schema schema =
      parse_schema("(x: T; k: int >= 2 = 3, padding: {'SAME', 'VALID'}, axes: list(int)) -> () where T: index | bool");
  EXPECT_EQ(schema.find_attr("k")->minimum, 2);
  EXPECT_EQ(schema.find_attr("k")->default_value.value_or(0).as_int(), 3);
  EXPECT_EQ(schema.find_attr("padding")->allowed_strings, std::vector<std::string>({"SAME", "VALID"}));
  EXPECT_TRUE(schema.find_attr("axes")->is_list);
  EXPECT_EQ(schema.find_attr("T")->allowed_dtypes, std::vector({DType::kInt32, DType::kInt64, DType::kBool}));
  EXPECT_EQ(schema.find_attr("absent"), nullptr);
}

std::string refusal_of(std::string_view source) {
  try {
    parse_schema(source);
  } catch (const Error& error) {
    return error.message;
  }
  return "";
}

TEST(Schema, SaysWhatItExpected) {
  EXPECT_TRUE(refusal_of("").starts_with("expected '('"));
  EXPECT_TRUE(refusal_of("(x: T) -> ()").starts_with("expected a declaration of the type T"));
  EXPECT_TRUE(refusal_of("(; k: integer) -> ()").starts_with("expected the kind of an attribute"));
  EXPECT_TRUE(refusal_of("() -> () more").starts_with("expected the end at \"more\""));
}

}  // namespace
}  // namespace graphmill
