import sys

SCRIPT = """
import copy, os, torch, torch_npu
import torch.distributed as dist
from torch.testing import assert_close

dist.init_process_group("hccl")
rank = dist.get_rank()
torch.npu.set_device(int(os.environ["LOCAL_RANK"]))
assert dist.get_backend() == "hccl"

x = torch.full([2], rank + 1.0, device="npu")
assert x.device == torch.device("npu", rank)
gathered = torch.empty(4, device="npu")
dist.all_gather_into_tensor(gathered, x)
assert gathered.tolist() == [1, 1, 2, 2]
dist.reduce_scatter_tensor(x, gathered)
assert x.tolist() == [2 * rank + 2] * 2
dist.all_reduce(x, async_op=True, group=dist.new_group()).wait()
assert x.tolist() == [6, 6]
works = [dist.isend(x + rank, 1 - rank), dist.irecv(gathered[:2], 1 - rank)]
[work.wait() for work in works]
assert gathered[0] == 7 - rank
names = [None, None]
dist.all_gather_object(names, str(rank))
assert names == ["0", "1"]

torch.manual_seed(0)
alone, batches = torch.nn.Linear(4, 3), torch.randn(3, 2, 5, 4)
shared = copy.deepcopy(alone).npu()
shared.bias.data.add_(rank)
shared = torch.nn.parallel.DistributedDataParallel(shared, device_ids=[rank])
for module, data in ((alone, batches), (shared, batches[:, rank].npu())):
    optimizer = torch.optim.SGD(module.parameters(), 0.1)
    for batch in data:
        optimizer.zero_grad()
        module(batch).square().mean().backward()
        optimizer.step()
assert_close(list(shared.parameters()), list(alone.parameters()), check_device=False)
dist.barrier()
dist.destroy_process_group()
print("passed")
"""


def test_two_processes_train_as_one(workspace):
    workspace.write({"main.py": SCRIPT})
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2"]
    place = ["--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
    result = workspace.opwright("run", "--", *torchrun, *place, "main.py", GLOO_SOCKET_IFNAME="lo")
    assert result.stdout.count("passed") == 2
