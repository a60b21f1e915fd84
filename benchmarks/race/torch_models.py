"""The workloads in PyTorch, with its fused LSTM, attention and Adam. name(weights, batch) -> loss."""

import os

import torch
import torch.nn.functional as F

import inputs

DEVICE = os.environ.get("RACE_DEVICE", "cpu")
feed = torch.from_numpy if DEVICE == "cpu" else lambda array: torch.from_numpy(array).to(DEVICE)


def dense(x, w):
    kernel = next(w)
    return torch.addmm(next(w), x, kernel)


def batch_norm(x, w):
    return F.batch_norm(x, None, None, next(w), next(w), True, eps=1e-3)


def flatten(x):
    return x.permute(0, 2, 3, 1).flatten(1)


def policy(w, x):
    return dense(dense(dense(x, w).tanh(), w).tanh(), w).softmax(1)[0, 0]


def latent(w, links):
    z, bias = w
    r = (z * z).sum(1, keepdim=True)
    p = ((r - 2 * z @ z.T + r.T + 1e-2).sqrt() + bias).sigmoid()
    return -(links * p.log() + (1 - links) * (1 - p).log()).sum()


def loop(w):
    state = next(w)
    for _ in range(inputs.LOOP_ITERATIONS):
        state.mul_(0.9999).add_(0.001)
    return state.sum()


def likelihood(w, x):
    mean, deviation = w
    return (0.5 * ((x - mean) / deviation).square() + 0.9189385332 + deviation.log()).mean()


def mlp(w, x, labels):
    return F.cross_entropy(dense(dense(dense(x, w).relu(), w).relu(), w), labels)


def pinn(w, x, t):
    h = torch.cat([x.requires_grad_(), t.requires_grad_()], 1)
    for _ in range(6):
        h = dense(h, w).tanh()
    u = dense(h, w)
    u_x, u_t = torch.autograd.grad(u.sum(), [x, t], create_graph=True)
    return (u_t + u * u_x - 0.01 * torch.autograd.grad(u_x.sum(), x, create_graph=True)[0]).square().mean()


def embedding(w, user, liked, other):
    users, items = w
    a, b = F.embedding(torch.cat([liked, other]), items, sparse=True).chunk(2)
    return F.softplus(-(F.embedding(user, users, sparse=True) * (a - b)).sum(1)).sum()


def lstm(w, tokens, targets):
    steps, kernel, bias = F.embedding(tokens.T, next(w)), next(w), next(w)
    i, j, f, o = kernel.T.chunk(4)
    kernel = torch.cat([i, f, j, o])
    i, j, f, o = bias.chunk(4)
    bias = torch.cat([i, f + 1, j, o])
    start = torch.zeros(1, len(tokens), 128, device=DEVICE)
    cell = [kernel[:, :64].contiguous(), kernel[:, 64:].contiguous(), bias, torch.zeros(512, device=DEVICE)]
    outputs = torch.lstm(steps, (start, start), cell, True, 1, 0.0, True, False, False)[0]
    return F.cross_entropy(dense(outputs.flatten(0, 1), w), targets.T.flatten())


def transformer(w, tokens, targets):
    x = F.embedding(tokens, next(w)).flatten(0, 1)
    for _ in range(2):
        q, k, v = [p.reshape(*tokens.shape, inputs.HEADS, 32).transpose(1, 2) for p in dense(x, w).chunk(3, 1)]
        mixed = F.scaled_dot_product_attention(q, k, v).transpose(1, 2).reshape(-1, 128)
        x = F.layer_norm(x + dense(mixed, w), [128], next(w), next(w))
        x = F.layer_norm(x + dense(F.gelu(dense(x, w), approximate="tanh"), w), [128], next(w), next(w))
    return F.cross_entropy(dense(x, w), targets.flatten())


def convnet(w, x, labels):
    x = x.permute(0, 3, 1, 2)
    for _ in range(2):
        x = F.max_pool2d(F.conv2d(x, next(w), next(w), padding=2).relu(), 2)
    return F.cross_entropy(dense(dense(flatten(x), w).relu(), w), labels)


def resnet(w, x, labels):
    x = batch_norm(F.conv2d(x.permute(0, 3, 1, 2), next(w), padding=1), w).relu()
    for _ in range(3):
        h = batch_norm(F.conv2d(x, next(w), padding=1), w).relu()
        x = (x + batch_norm(F.conv2d(h, next(w), padding=1), w)).relu()
    return F.cross_entropy(dense(x.mean((2, 3)), w), labels)


def dcgan(w, noise, real):
    weights = list(w)

    def score(images):
        c = iter(weights[7:])
        h = F.leaky_relu(F.conv2d(images, next(c), stride=2, padding=1), 0.2)
        return flatten(F.leaky_relu(batch_norm(F.conv2d(h, next(c), stride=2, padding=1), c), 0.2)) @ next(c)

    g = iter(weights)
    h = batch_norm((noise @ next(g)).view(-1, 8, 8, 128).permute(0, 3, 1, 2), g).relu()
    h = batch_norm(F.conv_transpose2d(h, next(g), stride=2, padding=1), g).relu()
    fake = score(F.conv_transpose2d(h, next(g), stride=2, padding=1).tanh())
    return F.softplus(-fake).mean(), (F.softplus(fake) + F.softplus(-score(real.permute(0, 3, 1, 2)))).mean()


def parameter(array):
    x = torch.tensor(array, device=DEVICE)
    return x.permute(3, 2, 0, 1).contiguous(memory_format=torch.channels_last) if x.ndim == 4 else x


def prepare(name):
    """Returns a function that runs one step and returns its loss."""
    weights, batch = inputs.load(name)
    weights = [parameter(x) for x in weights]
    batch = [x.astype("int64") if x.dtype.kind == "i" else x for x in batch]

    def forward(*tensors):
        return globals()[name](iter(weights), *tensors)

    # torch.compile cannot take these: a 10,000-fold unrolled loop, double backward, sparse or retained gradients.
    if os.environ.get("RACE_COMPILE") and name not in ("loop", "pinn", "embedding", "dcgan"):
        forward = torch.compile(forward)
    if name in ("policy", "loop"):
        return lambda: forward(*map(feed, batch)).item()
    for x in weights:
        x.requires_grad_()
    rate = {"latent": 1e-4, "embedding": 0.01}.get(name)
    optimizer = torch.optim.SGD(weights, rate) if rate else torch.optim.Adam(weights, 1e-4, fused=True)

    def run():
        optimizer.zero_grad()
        loss = forward(*map(feed, batch))
        if name == "dcgan":
            generator_loss, loss = loss
            generator_loss.backward(inputs=weights[:7], retain_graph=True)
            loss.backward(inputs=weights[7:])
        else:
            loss.backward(inputs=weights)
        optimizer.step()
        return loss.item()

    return run
