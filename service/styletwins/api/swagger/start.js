// With no validatorUrl, Swagger UI would send the description's address to an outside service.
SwaggerUIBundle({ url: "/openapi.json", dom_id: "#swagger-ui", validatorUrl: null });
