FROM python:3.13-slim AS build
RUN apt-get update && apt-get install --yes --no-install-recommends git
RUN python -m venv /opt/catchup
COPY . /source
RUN /opt/catchup/bin/pip install --constraint /source/requirements.txt /source

FROM python:3.13-slim
RUN useradd --uid 10001 --create-home catchup \
    && install --directory --owner catchup --group catchup --mode 700 /data /data/tls
COPY --from=build /opt/catchup /opt/catchup
ENV PATH=/opt/catchup/bin:$PATH CATCHUP_DATA_DIR=/data
USER 10001
WORKDIR /data
EXPOSE 8765
CMD ["catchup", "web", "--host", "0.0.0.0"]
