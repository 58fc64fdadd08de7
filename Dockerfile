FROM python:3.12-slim

# Empty for PyTorch's ordinary build, which brings CUDA.
ARG TORCH_INDEX=https://download.pytorch.org/whl/cpu
ENV PIP_NO_CACHE_DIR=1 PIP_ROOT_USER_ACTION=ignore PYTHONUNBUFFERED=1

WORKDIR /src
COPY requirements.txt .
RUN pip install --no-deps ${TORCH_INDEX:+--index-url "$TORCH_INDEX"} "$(grep ^torch== requirements.txt)" \
    && pip install --requirement requirements.txt
COPY . .
RUN pip install --no-deps . \
    && useradd --create-home --uid 1000 tightlink \
    && install --directory --owner tightlink /data

USER tightlink
WORKDIR /home/tightlink
ENV DJANGO_SETTINGS_MODULE=annotator.settings \
    TIGHTLINK_DATA_DIR=/data/app \
    TIGHTLINK_CACHE_DIR=/data/embeddings \
    HF_HOME=/data/encoders \
    WEB_CONCURRENCY=2
VOLUME /data
EXPOSE 8000
CMD ["gunicorn", "annotator.wsgi", "--bind", "0.0.0.0:8000", "--threads", "8", "--no-control-socket"]
