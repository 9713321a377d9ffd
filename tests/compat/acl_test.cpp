#include "acl/acl.h"

#include <thread>

#include "support/kernel.h"
#include "tiling/platform/platform_ascendc.h"

namespace opwright::testing {
namespace {

class Acl : public ::testing::Test {
 protected:
  void SetUp() override {
    ASSERT_EQ(aclInit(nullptr), ACL_SUCCESS);
    ASSERT_EQ(aclrtSetDevice(0), ACL_SUCCESS);
    for (aclrtStream* created : {&stream, &other})
      ASSERT_EQ(aclrtCreateStream(created), ACL_SUCCESS);
    for (aclrtEvent* created : {&start, &end}) ASSERT_EQ(aclrtCreateEvent(created), ACL_SUCCESS);
  }

  void TearDown() override {
    for (aclrtEvent event : {start, end}) EXPECT_EQ(aclrtDestroyEvent(event), ACL_SUCCESS);
    for (aclrtStream created : {stream, other}) EXPECT_EQ(aclrtDestroyStream(created), ACL_SUCCESS);
    EXPECT_EQ(aclrtResetDevice(0), ACL_SUCCESS);
    EXPECT_EQ(aclFinalize(), ACL_SUCCESS);
  }

  // Queues a kernel that runs until open_gate().
  void close_gate() const {
    launch("gate", 1, OW_BLOCK_VECTOR, stream, [flag = gate_.tensor()] {
      while (flag.GetValue(0) == 0) {
      }
    });
  }

  void open_gate() const { ASSERT_EQ(aclrtMemset(gate_.data(), 1, 1, 1), ACL_SUCCESS); }

  aclrtStream stream = nullptr;
  aclrtStream other = nullptr;
  aclrtEvent start = nullptr;
  aclrtEvent end = nullptr;

 private:
  DeviceArray<uint8_t> gate_{{0}};
};

TEST_F(Acl, StreamsAreAsynchronousAndEventsOrderThem) {
  const DeviceArray<uint8_t> first({1, 1});
  const DeviceArray<uint8_t> second({0, 0});
  aclrtRecordEvent(start, stream);
  close_gate();
  aclrtMemsetAsync(first.data(), 2, 7, 1, stream);
  aclrtRecordEvent(end, stream);
  aclrtStreamWaitEvent(other, end);
  aclrtMemcpyAsync(second.data(), 2, first.data(), 2, ACL_MEMCPY_DEVICE_TO_DEVICE, other);

  aclrtStreamStatus status{};
  aclrtEventRecordedStatus recorded{};
  float milliseconds = -1;
  EXPECT_EQ(aclrtSynchronizeStreamWithTimeout(other, 10), ACL_ERROR_RT_STREAM_SYNC_TIMEOUT);
  aclrtStreamQuery(stream, &status);
  aclrtQueryEventStatus(end, &recorded);
  EXPECT_EQ(status, ACL_STREAM_STATUS_NOT_READY);
  EXPECT_EQ(recorded, ACL_EVENT_RECORDED_STATUS_NOT_READY);
  EXPECT_NE(aclrtEventElapsedTime(&milliseconds, start, end), ACL_SUCCESS);
  EXPECT_THAT(second.values(), ElementsAre(0, 0));

  open_gate();
  EXPECT_EQ(aclrtSynchronizeStream(other), ACL_SUCCESS);
  EXPECT_THAT(second.values(), ElementsAre(7, 1));
  EXPECT_EQ(aclrtEventElapsedTime(&milliseconds, start, end), ACL_SUCCESS);
  EXPECT_GT(milliseconds, 0);
}

TEST_F(Acl, ATimeoutThatGuardsAgainstAHangAllowsForTheCpu) {
  launch("slow", 1, OW_BLOCK_VECTOR, stream,
         [] { std::this_thread::sleep_for(std::chrono::milliseconds(1100)); });
  EXPECT_EQ(aclrtSynchronizeStreamWithTimeout(stream, 1000), ACL_SUCCESS);
}

TEST_F(Acl, AKernelsFaultSurfacesAtTheNextSynchronisationOnly) {
  EXPECT_EQ(launch("broken", 2, OW_BLOCK_VECTOR, stream, [] { AscendC::Trap(); }), OW_OK);
  EXPECT_EQ(aclrtSynchronizeStream(other), ACL_SUCCESS);
  EXPECT_EQ(aclrtSynchronizeDevice(), ACL_ERROR_RT_AICORE_EXCEPTION);
  EXPECT_THAT(aclGetRecentErrMsg(), HasSubstr("kernel broken, vector core 0"));
  EXPECT_EQ(aclGetRecentErrMsg(), nullptr);
  EXPECT_EQ(aclrtSynchronizeStream(stream), ACL_SUCCESS);
}

TEST_F(Acl, MemoryThatIsFreedEarlyStaysMapped) {
  void* early = nullptr;
  const DeviceArray<uint8_t> result({0});
  aclrtMalloc(&early, 1, ACL_MEM_MALLOC_HUGE_FIRST);
  aclrtMemset(early, 1, 9, 1);
  close_gate();
  aclrtMemcpyAsync(result.data(), 1, early, 1, ACL_MEMCPY_DEVICE_TO_DEVICE, stream);
  EXPECT_EQ(aclrtFree(early), ACL_SUCCESS);
  open_gate();
  aclrtSynchronizeStream(stream);
  EXPECT_THAT(result.values(), ElementsAre(9));
}

TEST_F(Acl, CopiesRows) {
  const DeviceArray<uint8_t> rows(sequence(8));
  const DeviceArray<uint8_t> packed(Numbers(4));
  EXPECT_EQ(aclrtMemcpy2d(packed.data(), 2, rows.data(), 5, 2, 2, ACL_MEMCPY_DEVICE_TO_DEVICE),
            ACL_SUCCESS);
  EXPECT_THAT(packed.values(), ElementsAre(0, 1, 5, 6));
}

TEST_F(Acl, BadArgumentsGetACodeAndACause) {
  const auto cause = [](aclError error) {
    return error == ACL_SUCCESS ? "" : std::string(aclGetRecentErrMsg());
  };
  const DeviceArray<uint8_t> small(Numbers(16));
  char host[64] = {};
  void* address = nullptr;
  aclrtStream destroyed = nullptr;
  aclrtCreateStream(&destroyed);
  aclrtDestroyStream(destroyed);

  EXPECT_EQ(aclInit(nullptr), ACL_ERROR_REPEAT_INITIALIZE);
  EXPECT_THAT(cause(aclInit("missing.json")), HasSubstr("missing.json"));
  EXPECT_THAT(cause(aclrtSetDevice(1)), HasSubstr("no device 1"));
  EXPECT_THAT(cause(aclrtMalloc(&address, 0, ACL_MEM_MALLOC_HUGE_FIRST)), HasSubstr("0 bytes"));
  EXPECT_EQ(aclrtMalloc(&address, SIZE_MAX, ACL_MEM_MALLOC_HUGE_FIRST),
            ACL_ERROR_RT_MEMORY_ALLOCATION);
  EXPECT_THAT(cause(aclrtMallocHost(nullptr, 8)), HasSubstr("null"));
  EXPECT_THAT(cause(aclrtFree(host)), HasSubstr("not the start of an allocation"));
  EXPECT_THAT(cause(aclrtMemcpy(small.data(), 16, host, 17, ACL_MEMCPY_HOST_TO_DEVICE)),
              HasSubstr("17 bytes do not fit"));
  EXPECT_THAT(cause(aclrtMemcpy(host, 64, small.data(), 64, ACL_MEMCPY_DEVICE_TO_HOST)),
              HasSubstr("allocation of 16"));
  EXPECT_THAT(cause(aclrtSynchronizeStream(destroyed)), HasSubstr("is no stream"));
  EXPECT_THAT(cause(aclrtRecordEvent(stream, stream)), HasSubstr("is no event"));
  EXPECT_THAT(cause(aclrtSetCurrentContext(host)), HasSubstr("context"));
  EXPECT_THAT(cause(aclrtBinaryLoadFromFile("missing.o", nullptr, &address)),
              HasSubstr("missing.o"));
}

TEST_F(Acl, ThreadsLaunchAtOnce) {
  const DeviceArray<int32_t> total(Numbers(8));
  std::vector<std::thread> threads(4);
  for (std::thread& thread : threads) {
    thread = std::thread([tensor = total.tensor()] {
      aclrtStream own = nullptr;
      aclrtCreateStream(&own);
      for (int i = 0; i < 100; ++i) {
        launch("count", 4, OW_BLOCK_VECTOR, own, [tensor] {
          AscendC::Duplicate(raw_tile<int32_t>(), 1, 8);
          AscendC::SyncAll();
          AscendC::SetAtomicAdd<int32_t>();
          AscendC::DataCopy(tensor, raw_tile<int32_t>(), 8);
        });
        if (i % 3 == 0) aclrtSynchronizeStream(own);
      }
      EXPECT_EQ(aclrtDestroyStream(own), ACL_SUCCESS);
    });
  }
  for (std::thread& thread : threads) thread.join();
  EXPECT_THAT(total.values(), Each(1600));
}

TEST_F(Acl, DescribesTheDeviceAndTensors) {
  int64_t cores = 0;
  aclrtGetDeviceInfo(0, ACL_DEV_ATTR_VECTOR_CORE_NUM, &cores);
  EXPECT_STREQ(aclrtGetSocName(), "Ascend910B1");
  EXPECT_EQ(cores, 48);
  EXPECT_EQ(platform_ascendc::PlatformAscendCManager::GetInstance("Ascend910B4")->GetCoreNumAic(),
            20);
  EXPECT_EQ(aclFloatToFloat16(-2), 0xC000);

  const int64_t dims[] = {3, 5};
  aclTensorDesc* tensor = aclCreateTensorDesc(ACL_FLOAT16, 2, dims, ACL_FORMAT_ND);
  EXPECT_EQ(aclGetTensorDescSize(tensor), 30);
  EXPECT_NE(aclGetTensorDescDimV2(tensor, 2, &cores), ACL_SUCCESS);
  aclDestroyTensorDesc(tensor);
}

}  // namespace
}  // namespace opwright::testing
